#include "mpirun/signal_relay.hpp"

#include "base/error.hpp"
#include "base/resources.hpp"

#include <cstring>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cohort::tools {
namespace {

/// Whether `child` has exited. Reaps any other child that has, such as an adopted orphan.
bool has_ended(pid_t child) {
    for (;;) {
        siginfo_t ended{};
        waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT);
        if (ended.si_pid == 0 || ended.si_pid == child)
            return ended.si_pid == child;
        waitpid(ended.si_pid, nullptr, 0);
    }
}

} // namespace

sigset_t job_signals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGPIPE})
        sigaddset(&signals, signal);
    struct sigaction on_hangup{};
    sigaction(SIGHUP, nullptr, &on_hangup);
    if (on_hangup.sa_handler != SIG_IGN) // As under nohup.
        sigaddset(&signals, SIGHUP);
    return signals;
}

std::optional<pid_t> fork_with_signal_relay(const sigset_t& signals, int on_parent_death) {
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0)
        fail_to_start("the job's supervisor");
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, on_parent_death);
    if (getppid() != parent)
        _exit(1);
    return std::nullopt;
}

void relay_signals(pid_t child, const sigset_t& signals) {
    for (siginfo_t signal{};;) {
        if (sigwaitinfo(&signals, &signal) < 0)
            continue;
        if (signal.si_signo == SIGCHLD) {
            if (has_ended(child))
                return;
        } else if ((signal.si_signo != SIGINT && signal.si_signo != SIGQUIT) || signal.si_code != SI_KERNEL) {
            kill(child, signal.si_signo); // A terminal's Ctrl-C or Ctrl-\ has reached the whole process group already.
        }
    }
}

int shell_status(int wait_status) {
    return WIFEXITED(wait_status) ? WEXITSTATUS(wait_status) : 128 + WTERMSIG(wait_status);
}

int reap_child(pid_t child, std::string_view name, const sigset_t& signals) {
    int status = 0;
    waitpid(child, &status, 0);
    if (WIFSIGNALED(status) && sigismember(&signals, WTERMSIG(status)) == 0)
        warn("{} has died: {}", name, strsignal(WTERMSIG(status)));
    return shell_status(status);
}

int relay_until_exit(pid_t supervisor, const sigset_t& signals) {
    relay_signals(supervisor, signals);
    return reap_child(supervisor, "mpirun's supervisor of the job", signals);
}

} // namespace cohort::tools
