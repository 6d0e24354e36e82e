/// A datagram socket through which any process on the host can end one thread's ppoll. A futex would be quicker, but
/// cannot be waited on together with descriptors.
///
/// This object lies in shared memory, and is valid when zero-filled. Each `arm` lets one wake-up through.
#pragma once

#include "base/clock.hpp"
#include "ipc/socket.hpp"

#include <array>
#include <atomic>

#include <poll.h>

namespace cohort::ipc {

/// The descriptors to sleep on. It allocates nothing, since a wait must not fail with operations in flight.
class PollSet {
public:
    bool empty() const { return size_ == 0; }
    /// A negative one is ignored by the kernel.
    void add(int descriptor) { entries_.at(size_++) = {descriptor, POLLIN, 0}; }

    /// Returns once one is readable, or after `timeout`, or for no reason.
    void sleep(Nanoseconds timeout);
    /// What that sleep found, as in `revents`.
    int events_of(int descriptor) const;

private:
    std::array<pollfd, 32> entries_{};
    std::size_t size_ = 0;
};

class WakeSocket {
public:
    // For the owner.

    /// The socket, which becomes readable on a wake-up.
    [[nodiscard]] Descriptor open();
    int descriptor() const { return descriptor_; }
    void arm() { is_armed_.store(true); }
    void disarm() { is_armed_.store(false); }
    /// Takes a wake-up out of the socket.
    void acknowledge() const;

    // For anybody.

    /// Does nothing unless it is armed. May be lost for lack of descriptors or memory, and then it stays armed.
    void wake() {
        if (is_armed_.load() && is_armed_.exchange(false))
            send();
    }

private:
    void send();

    /// Sequentially consistent: either a waker sees it set, or the owner's next look for work sees the waker's event.
    std::atomic<bool> is_armed_;
    int descriptor_;
    SocketName name_;
};

} // namespace cohort::ipc
