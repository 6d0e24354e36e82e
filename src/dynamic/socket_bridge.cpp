#include "dynamic/socket_bridge.hpp"

#include "base/lock.hpp"
#include "base/random.hpp"
#include "progress/wait.hpp"
#include "registry/settings.hpp"

#include <fcntl.h>
#include <sys/socket.h>

namespace cohort {
namespace {

/// A random number follows.
constexpr std::string_view version_prefix = "Cohort " COHORT_VERSION " ";

} // namespace

void wait_for_input(std::span<pollfd> descriptors, Nanoseconds deadline) {
    wait_for_input_unless([] { return false; }, descriptors, deadline);
}

/// The descriptors are no event source, which would slow every poll of the other threads down. A quick answer is
/// awaited in the kernel, as if the program were computing, and a slow one by looking now and then.
void wait_for_input_unless(Condition is_moot, std::span<pollfd> descriptors, Nanoseconds deadline) {
    {
        const Unlocked unlocked;
        ipc::sleep_on(descriptors, std::min(deadline, now() + 50 * millisecond));
    }
    wait_until([&] { return poll(descriptors.data(), descriptors.size(), 0) > 0 || now() >= deadline || is_moot(); },
               {.is_external = true, .longest_sleep = 10 * millisecond});
}

std::string SocketBridge::new_identification() {
    return fmt::format("{}{:016x}", version_prefix, random_bits());
}

void SocketBridge::send_identification() const {
    stream_.send(identification_);
}

bool SocketBridge::await_identification(Nanoseconds deadline) {
    constexpr std::size_t longest = 256;
    const std::optional<std::string> other = stream_.await(wait_for_input, deadline, longest);
    if (other && !other->starts_with(version_prefix))
        fail(error_class_, "the other side does not use Cohort " COHORT_VERSION ", as this one does");
    sends_first_ = other > identification_;
    return other.has_value();
}

std::string SocketBridge::swap(const std::string& ours) {
    const auto send = [&] {
        const Unlocked unlocked;
        stream_.send(ours);
    };
    if (sends_first_)
        send();
    std::optional<std::string> theirs = stream_.await(wait_for_input, forever, INT32_MAX);
    if (!theirs)
        fail(settings().fault_tolerance ? MPIX_ERR_PROC_FAILED : error_class_,
             "the other side has ended while the two were connecting");
    if (!sends_first_)
        send();
    return std::move(*theirs);
}

Ref<Communicator> join_over_socket(Communicator& self, int socket) {
    int type = 0;
    if (socklen_t size = sizeof type; getsockopt(socket, SOL_SOCKET, SO_TYPE, &type, &size) != 0 || type != SOCK_STREAM)
        fail(MPI_ERR_ARG, "fd is {}, but must be the descriptor of a connected stream socket", socket);
    return connect(self, 0, [&] {
        Descriptor duplicate(fcntl(socket, F_DUPFD_CLOEXEC, 0));
        if (!duplicate)
            fail_system("duplicate the socket");
        auto bridge = std::make_unique<SocketBridge>(ipc::Stream(std::move(duplicate)), MPI_ERR_OTHER);
        bridge->send_identification();
        if (!bridge->await_identification(forever))
            fail(MPI_ERR_OTHER, "the other end of the socket has closed it, or has not called MPI_Comm_join");
        return bridge;
    });
}

} // namespace cohort
