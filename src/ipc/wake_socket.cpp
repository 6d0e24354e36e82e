#include "ipc/wake_socket.hpp"

#include "base/random.hpp"

#include <algorithm>
#include <exception>

#include <sys/socket.h>

namespace cohort::ipc {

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
    if (const Descriptor owner = connect_socket(SOCK_DGRAM | SOCK_NONBLOCK, name_))
        ::send(owner.get(), "", 1, MSG_NOSIGNAL);
} catch (const std::exception&) {
    arm();
}

} // namespace cohort::ipc
