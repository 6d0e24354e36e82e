/// Forwards the ranks' standard output and error, on a thread of its own.
///
/// That thread blocks when the reader is slow, and the ranks then block on their pipes; the main thread never does.
/// No byte is added to untagged output, or lost. A rank's unfinished line, such as a prompt, shows at once, and
/// other ranks' output waits for the line's end, but only for a second: the rank may be waiting for them.
#pragma once

#include "mpirun/job.hpp"
#include "mpirun/system.hpp"

#include <memory>
#include <set>

namespace cohort::tools {

class Forwarder;

class Output {
public:
    explicit Output(const Job& job);

    /// What a rank gets as its STDOUT_FILENO or STDERR_FILENO: a pipe, a terminal or a file. Call it before start().
    Descriptor connect(int rank, int channel);
    void start();

    /// Asks the thread to end once every stream has closed, or at `deadline` with what they hold by then.
    void finish(Time deadline);

    /// Rings when one of the next two changes.
    const Doorbell& news() const;
    bool is_done() const;
    /// The errno of the first write that failed, or zero. Output for that destination is dropped from then on.
    int write_error() const;

    /// Whether standard error ends in the middle of a line. Only for when the thread is done.
    bool left_error_line_open() const;

private:
    const Job& job_;
    std::set<std::string> files_; ///< Those opened so far, since ranks may share one and only the first may empty it.
    std::shared_ptr<Forwarder> forwarder_; ///< The thread has a share too, since it may be stuck when mpirun exits.
};

/// Puts `rank` for each %r in a pattern of file names, and `percent` for each %%.
std::string expand_pattern(std::string_view pattern, std::string_view rank, std::string_view percent);

} // namespace cohort::tools
