/// Splits mpirun in two: the process that the user started only relays signals to a child, which runs the job.
///
/// If the parent gets SIGKILL, the child survives to clean up. The child also has no children but the job's, whereas
/// the parent may have inherited some from the shell that exec'd it.
#pragma once

#include <csignal>
#include <optional>
#include <string_view>

#include <sys/types.h>

namespace cohort::tools {

/// The PR_SET_PDEATHSIG signal of a process that must clean up when its parent dies.
inline constexpr int parent_death_signal = SIGPWR;

/// The signals that a user sends to a job, plus SIGCHLD and SIGPIPE.
sigset_t job_signals();

/// Blocks `signals`, which must include SIGCHLD, and forks. Returns the child's id in the parent, and nothing in the
/// child, which gets `on_parent_death` when the parent dies. Call it before any thread starts.
std::optional<pid_t> fork_with_signal_relay(const sigset_t& signals, int on_parent_death);

/// Passes `signals` on to `child` until it exits. The child is not reaped, so its id cannot be reused yet.
void relay_signals(pid_t child, const sigset_t& signals);

/// The status that a shell would give.
int shell_status(int wait_status);

/// Returns the shell status of `child`, and reports a death by any signal but `signals`.
int reap_child(pid_t child, std::string_view name, const sigset_t& signals);

/// The main function of mpirun's parent process: `relay_signals`, then `reap_child`.
int relay_until_exit(pid_t supervisor, const sigset_t& signals);

} // namespace cohort::tools
