#include "ipc/doorbell.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/random.hpp"

#include <climits>

#include <linux/futex.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort::ipc {

void Doorbell::wait(std::uint32_t rings, Nanoseconds timeout) {
    const timespec limit = to_timespec(timeout);
    syscall(SYS_futex, &rings_, FUTEX_WAIT, rings, timeout == forever ? nullptr : &limit);
}

Descriptor Doorbell::open_socket() {
    name_ = SocketName{random_bits()};
    Descriptor socket = bind_socket(SOCK_DGRAM | SOCK_NONBLOCK, name_);
    socket_ = socket.get();
    return socket;
}

void Doorbell::watch(std::uint32_t rings, Nanoseconds timeout, PollSet& descriptors) {
    descriptors.add(socket_);
    const timespec limit = to_timespec(timeout);
    watched_.store(true);
    if (rings_.load() == rings)
        ppoll(descriptors.entries_.data(), descriptors.size_, &limit, nullptr);
    watched_.store(false);
    if (descriptors.entries_[descriptors.size_ - 1].revents != 0)
        recv(socket_, nullptr, 0, 0);
}

void Doorbell::ring() {
    rings_.fetch_add(1);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
    if (watched_.exchange(false))
        write_to_socket();
}

void Doorbell::write_to_socket() const try {
    if (const Descriptor owner = connect_socket(SOCK_DGRAM | SOCK_NONBLOCK, name_))
        send(owner.get(), "", 1, MSG_NOSIGNAL);
} catch (const Error&) { // NOLINT(bugprone-empty-catch): a watch has a time limit, so the ring is only late.
}

} // namespace cohort::ipc
