/// The prterun or srun that mpirun runs as its child, with its standard streams.
#pragma once

#include "mpirun/output.hpp"
#include "mpirun/processes.hpp"

#include <atomic>

namespace cohort::tools {

class LauncherProcess {
public:
    /// Starts the launcher in its own process group, since it would kill the ranks on a terminal's Ctrl-C or Ctrl-\.
    LauncherProcess(const Program& program, const InheritedState& inherited, Output& output);

    void reap();
    /// The launcher's exit status as a shell reports it, once it has exited.
    std::optional<int> status() const { return status_; }

    void signal(int number) const { processes_.signal_ranks(number); }
    /// Drops its further messages, which would say that the job ends when it does not.
    void mute() const { errors_->is_muted = true; }
    /// Kills it and all its descendants on this host.
    void kill();

    /// Notified when `has_ranks_without_agent`, `needs_input` or `is_done` changes.
    const Notifier& notifier() const { return errors_->notifier; }
    bool has_ranks_without_agent() const { return errors_->has_ranks_without_agent; }
    /// Whether rank 0 has no agent, and so reads the launcher's standard input.
    bool needs_input() const { return errors_->needs_input; }
    /// Whether it has exited, and all its messages have reached the output.
    bool is_done() const { return status_ && errors_->has_ended; }

    /// The pipe to its standard input. Empty after the first call.
    Descriptor take_input() { return std::move(input_); }

private:
    /// Shared with the thread that reads the launcher's standard error. The flags order nothing else.
    struct Errors {
        void forward(const Descriptor& destination);

        Descriptor source;
        Notifier notifier;
        std::atomic<bool> has_ranks_without_agent = false;
        std::atomic<bool> needs_input = false;
        std::atomic<bool> has_ended = false;
        std::atomic<bool> is_muted = false;
    };

    void record_exit(int status);

    Processes processes_;
    Descriptor input_;
    std::shared_ptr<Errors> errors_ = std::make_shared<Errors>();
    std::optional<int> status_;
};

} // namespace cohort::tools
