#include "mpirun/prrte_watch.hpp"

#include "base/text.hpp"
#include "base/write_all.hpp"
#include "common/command.hpp"
#include "mpirun/front.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/system.hpp"
#include "runtime/mpirun_keys.hpp"

#include <array>
#include <future>

#include <sys/socket.h>

namespace cohort::tools {
namespace {

/// From a rank's abort. PRRTE itself gives the other ranks a second or two.
constexpr std::chrono::seconds time_to_exit{5};

/// Reads prterun's errors, in whatever pieces they come, for signs that the job has failed.
class FailureSigns {
public:
    /// PRRTE names a job after its own process, so a rank that repeats the words of another job changes nothing.
    explicit FailureSigns(pid_t prterun) : abort_(fmt::format("-{}@1{}", prterun, mpirun_keys::ends_with_status)) {}

    void read(std::string_view bytes) {
        recent_ += bytes;
        has_lost_host |= recent_.find("PRTE has lost communication with a remote daemon") != std::string::npos;
        if (const std::size_t start = recent_.find(abort_); start != std::string::npos && !abort_status) {
            const std::string_view rest = std::string_view(recent_).substr(start + abort_.size());
            if (const std::size_t end = rest.find('\n'); end != std::string_view::npos)
                abort_status = number_between(rest.substr(0, end), 1, UINT8_MAX);
        }
        constexpr std::size_t longest_sign = 64;
        recent_.erase(0, recent_.size() - std::min(recent_.size(), longest_sign));
    }

    bool has_lost_host = false;
    std::optional<int> abort_status;

private:
    std::string abort_;
    std::string recent_;
};

bool output_is_held_up() {
    pollfd room{STDOUT_FILENO, POLLOUT, 0};
    return poll(&room, 1, 0) == 0;
}

/// Copies prterun's errors to ours until `source` ends, and kills a prterun that outstays an abort.
FailureSigns forward_errors(int source, pid_t prterun) {
    FailureSigns signs(prterun);
    std::array<char, 1 << 16> buffer;
    for (Time deadline = never;;) {
        pollfd errors{source, POLLIN, 0};
        wait_for({&errors, 1}, deadline);
        if (errors.revents != 0) {
            const ssize_t size = read(source, buffer.data(), buffer.size());
            if (size <= 0)
                return signs;
            write_all(STDERR_FILENO, std::string_view(buffer.data(), size));
            signs.read(std::string_view(buffer.data(), size));
        } else if (Clock::now() < deadline) {
            continue;
        } else if (!output_is_held_up()) { // A slow reader gets all that prterun still has.
            warn("prterun has not exited {} s after the job's end; killing it", time_to_exit.count());
            kill(prterun, SIGKILL);
        }
        if (signs.abort_status)
            deadline = Clock::now() + time_to_exit;
    }
}

} // namespace

int watch_prterun(std::span<const std::string> command) {
    const Inheritance inheritance;

    // A socket, since a pipe could not be ended while a daemon that has been cut off holds it.
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail_system("open a socket for prterun's errors");
    const Descriptor reader(ends[0]);
    const Descriptor writer(ends[1]);

    const sigset_t signals = job_signals();
    const std::optional<pid_t> prterun = fork_behind_front(signals, SIGTERM);
    if (!prterun) {
        dup2(writer.get(), STDERR_FILENO);
        sigprocmask(SIG_SETMASK, &inheritance.signal_mask, nullptr);
        become(command);
    }
    std::future<FailureSigns> forwarding = std::async(std::launch::async, forward_errors, reader.get(), *prterun);
    const int status = stand_in_for(*prterun, "prterun", signals);
    shutdown(reader.get(), SHUT_RD);
    pthread_sigmask(SIG_SETMASK, &inheritance.signal_mask, nullptr); // Standard error may block.

    const FailureSigns signs = forwarding.get();
    if (signs.abort_status && (status == 0 || status == 128 + SIGKILL))
        return *signs.abort_status;
    return signs.has_lost_host ? std::max(status, 1) : status;
}

} // namespace cohort::tools
