#include "mpirun/prrte_watchdog.hpp"

#include "base/write_all.hpp"
#include "common/command.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/prrte_log.hpp"
#include "mpirun/signal_relay.hpp"
#include "mpirun/system.hpp"

#include <future>
#include <thread>

#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace cohort::tools {
namespace {

/// From a rank's failure to SIGALRM for the ranks that are left. PRRTE itself gives them half a second.
constexpr std::chrono::seconds alarm_delay{1};
/// After a failure, from prterun's last output to its SIGKILL.
constexpr std::chrono::seconds exit_timeout{5};
/// The same, once it has ended the ranks and its daemons have exited.
constexpr std::chrono::milliseconds cleanup_timeout{500};

bool is_output_blocked() {
    pollfd room{STDOUT_FILENO, POLLOUT, 0};
    return poll(&room, 1, 0) == 0;
}

/// Copies prterun's errors to ours until `source` ends, and kills the ranks and prterun if they outlive a failure.
PrterunLog forward_errors(int source, pid_t prterun) {
    PrterunLog log(prterun);
    Time next_alarm = never;
    for (Time deadline = never;;) {
        pollfd errors{source, POLLIN, 0};
        wait_for({&errors, 1}, std::min(next_alarm, deadline));
        if (errors.revents != 0) {
            std::string bytes = read_available(source);
            if (bytes.empty())
                return log;
            const bool had_failed = !log.first_failure.empty();
            log.read(bytes);
            write_all(STDERR_FILENO, bytes);
            if (!had_failed && !log.first_failure.empty())
                next_alarm = Clock::now() + alarm_delay;
        } else if (Clock::now() >= next_alarm) {
            // prterun forwards SIGALRM to the ranks that it failed to end. SIGTERM would lose the job's status.
            if (!log.daemons_are_exiting)
                kill(prterun, SIGALRM);
            next_alarm = never;
            continue;
        } else if (Clock::now() < deadline) {
            continue;
        } else if (!is_output_blocked()) { // Otherwise prterun is only waiting for a slow reader.
            warn("prterun has not exited after the job's end; killing it");
            kill(prterun, SIGKILL);
        }
        if (log.abort_status || !log.first_failure.empty())
            deadline = Clock::now() + (log.daemons_have_exited ? cleanup_timeout : exit_timeout);
    }
}

/// A daemon can hang in its exit too, and its ssh would keep the reader of our output waiting.
void end_orphans(const InheritedState& inherited) {
    const Time deadline = Clock::now() + cleanup_timeout;
    for (pid_t orphan = 0; (orphan = waitpid(-1, nullptr, WNOHANG)) >= 0 && Clock::now() < deadline;)
        if (orphan == 0)
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
    Processes(inherited).kill_all();
}

} // namespace

int watch_prterun(std::span<const std::string> command) {
    const InheritedState inherited;
    const sigset_t signals = job_signals();
    const bool spares_orphans = std::getenv(spare_orphans_variable) != nullptr;
    unsetenv(spare_orphans_variable);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const auto [reader, writer] = open_socket_pair(); // A daemon that has been cut off may hold the writer.

    const std::optional<pid_t> prterun = fork_with_signal_relay(signals, SIGTERM);
    if (!prterun) {
        dup2(writer.get(), STDERR_FILENO);
        sigprocmask(SIG_SETMASK, &inherited.signal_mask, nullptr);
        exec_command(command);
    }
    std::future<PrterunLog> forwarding = std::async(std::launch::async, forward_errors, reader.get(), *prterun);
    relay_signals(*prterun, signals);
    shutdown(reader.get(), SHUT_RD);
    pthread_sigmask(SIG_SETMASK, &inherited.signal_mask, nullptr); // Standard error may block.

    const PrterunLog log = forwarding.get();
    const int status = reap_child(*prterun, "prterun", signals); // Only now that the other thread cannot signal it.
    if (!spares_orphans && (log.abort_status || !log.first_failure.empty()))
        end_orphans(inherited);
    if (!log.abort_status && !log.first_failure.empty())
        warn("{}", log.first_failure);
    if (log.abort_status && (status == 0 || status == 128 + SIGKILL))
        return *log.abort_status;
    if (log.first_failure_status && status == 128 + SIGKILL)
        return *log.first_failure_status;
    return log.has_lost_host || !log.first_failure.empty() ? std::max(status, 1) : status;
}

} // namespace cohort::tools
