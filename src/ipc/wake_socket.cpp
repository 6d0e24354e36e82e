#include "ipc/wake_socket.hpp"

#include "base/random.hpp"

#include <algorithm>
#include <exception>

#include <sys/socket.h>

namespace cohort::ipc {
namespace {

/// Kept for good, since making one takes as long as the wake-up. Negative while none can be made.
int sending_socket() {
    static std::atomic<int> kept = -1; // Orders nothing.
    if (int none = -1; kept == none)
        if (Descriptor made(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
            kept.compare_exchange_strong(none, made.get()))
            made.release();
    return kept;
}

} // namespace

void PollSet::sleep(Nanoseconds timeout) {
    const timespec limit = to_timespec(timeout);
    ppoll(entries_.data(), size_, timeout == forever ? nullptr : &limit, nullptr);
}

int PollSet::events_of(int descriptor) const {
    const auto* entry = std::find_if(entries_.data(), entries_.data() + size_,
                                     [&](const pollfd& each) { return each.fd == descriptor; });
    return entry == entries_.data() + size_ ? 0 : entry->revents;
}

Descriptor WakeSocket::open() {
    name_ = SocketName{random_bits()};
    Descriptor socket = bind_socket(SOCK_DGRAM | SOCK_NONBLOCK, name_);
    descriptor_ = socket.get();
    return socket;
}

void WakeSocket::acknowledge() const {
    recv(descriptor_, nullptr, 0, 0);
}

void WakeSocket::send() try {
    if (!send_datagram(sending_socket(), name_))
        arm();
} catch (const std::exception&) {
    arm();
}

} // namespace cohort::ipc
