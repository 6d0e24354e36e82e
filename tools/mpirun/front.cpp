#include "mpirun/front.hpp"

#include "base/error.hpp"
#include "base/resources.hpp"

#include <cstring>

#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cohort::tools {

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

std::optional<pid_t> fork_behind_front(const sigset_t& signals, int on_abandonment) {
    std::signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    const pid_t front = getpid();
    const pid_t child = fork();
    if (child < 0)
        fail_to_start("the job's supervisor");
    if (child > 0)
        return child;
    prctl(PR_SET_PDEATHSIG, on_abandonment);
    if (getppid() != front)
        _exit(1);
    return std::nullopt;
}

int stand_in_for(pid_t child, std::string_view name, const sigset_t& signals) {
    for (siginfo_t signal{};;) {
        int status = 0;
        if (sigwaitinfo(&signals, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD) {
            // A terminal's Ctrl-C or Ctrl-\ has reached the whole process group already.
            if ((signal.si_signo != SIGINT && signal.si_signo != SIGQUIT) || signal.si_code != SI_KERNEL)
                kill(child, signal.si_signo);
        } else if (waitpid(child, &status, WNOHANG) == child) {
            if (WIFSIGNALED(status) && sigismember(&signals, WTERMSIG(status)) == 0)
                warn("{} has died: {}", name, strsignal(WTERMSIG(status)));
            return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
        }
    }
}

} // namespace cohort::tools
