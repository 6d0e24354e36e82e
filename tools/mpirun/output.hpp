/// Connects the ranks' standard output and error to where the user wants them: mpirun's own, or files.
#pragma once

#include "mpirun/job.hpp"
#include "mpirun/system.hpp"

#include <memory>

#include <sys/ioctl.h>

namespace cohort::tools {

struct Sink;

/// How long to go on reading, after a successful job, from a pipe that a rank's child still holds open.
inline constexpr std::chrono::seconds output_linger_time{1};

class Output {
public:
    /// With a `terminal`, each rank's standard output is a pseudo-terminal of that size, so that it is line-buffered.
    Output(const Job& job, std::optional<winsize> terminal);

    /// What a rank on this host gets as its standard output and error: pipes, a terminal or files.
    std::pair<Descriptor, Descriptor> connect(int rank);
    /// One of them, STDOUT_FILENO or STDERR_FILENO, for another launcher: with no tag and to no file.
    Descriptor connect_launcher(int channel, bool may_be_terminal = false);
    /// The same for the mpirun of a spawned job, which adds the tags and writes its ranks' own files.
    Descriptor connect_spawned_job(int channel);
    /// Takes over the socket that carries a remote rank's standard output or error.
    void adopt(Descriptor socket, int rank, std::string_view host, int channel);

    void start();
    /// Asks the forwarder to end once every stream has closed, or else at `deadline`, after draining them.
    void finish(Time deadline);
    void finish_when_closed();

    /// Notified when `is_done` or `write_error` changes.
    const Notifier& notifier() const;
    bool is_done() const;
    /// The errno of the first write that failed, or zero. Output for that destination is dropped from then on.
    int write_error() const;

    /// When the latest write ended, or `never` while a write is blocked on the reader.
    Time idle_since() const;
    /// Whether standard error ends in the middle of a line. Valid only once `is_done`.
    bool left_error_line_open() const;

private:
    struct Shared;

    Descriptor connect_stream(int rank, int channel);
    std::string tag_of(int rank, std::string_view host, int channel) const;
    Sink& sink_of(int rank, std::string_view host, int channel);
    Descriptor open_file(const std::string& name);

    const Job& job_;
    std::optional<winsize> terminal_;
    std::shared_ptr<Shared> shared_; ///< Shared with the forwarder's thread, which may still be blocked at exit.
};

/// Like `mkdir -p`. Does nothing for an empty path.
void create_output_directory(const std::string& path);

/// The window size of this process's standard output, if it is a terminal.
std::optional<winsize> size_of_terminal();

/// Puts `rank` for each %r in a pattern of file names, `host` for each %h, and % for each %%.
std::string expand_pattern(std::string_view pattern, int rank, std::string_view host);
/// Whether the pattern gives each rank a file of its own.
bool names_rank(std::string_view pattern);
/// Such a pattern for a process that may have another working directory. Empty for any other pattern.
std::string absolute_pattern_for_ranks(const std::string& pattern);

} // namespace cohort::tools
