/// The process that the user started, which leaves the job to a child and stands in for it.
///
/// So someone is left to clean up after a SIGKILL, and the child has no children but the job's, whereas a shell may
/// leave its own to the process that it execs.
#pragma once

#include <csignal>
#include <optional>
#include <string_view>

#include <sys/types.h>

namespace cohort::tools {

/// What a process that must clean up gets when its parent is gone.
inline constexpr int abandonment_signal = SIGPWR;

/// Those by which a user ends a job or speaks to it, with SIGCHLD and SIGPIPE.
sigset_t job_signals();

/// Blocks `signals`, which must include SIGCHLD, and forks. Returns the child to the front, and nothing to the child,
/// which gets `on_abandonment` when the front is gone. Call it before any thread starts.
std::optional<pid_t> fork_behind_front(const sigset_t& signals, int on_abandonment);

/// Passes `signals` on to `child` until that has ended. No other process can get its id before it is collected.
void relay_signals(pid_t child, const sigset_t& signals);

/// The status that a shell would give.
int shell_status(int wait_status);

/// Returns that status of `child`, and reports a death by any signal but `signals`.
int collect(pid_t child, std::string_view name, const sigset_t& signals);

/// The front's whole work: both of the above.
int stand_in_for(pid_t supervisor, const sigset_t& signals);

} // namespace cohort::tools
