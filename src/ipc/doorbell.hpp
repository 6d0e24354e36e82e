/// A doorbell: the futex on which a process sleeps. It lies in shared memory, so any thread on the host can ring it to
/// wake that process.
#pragma once

#include "base/clock.hpp"
#include "ipc/socket.hpp"

#include <array>
#include <atomic>
#include <cstdint>

#include <poll.h>

namespace cohort::ipc {

/// The descriptors to sleep on. It allocates nothing, since a wait must not fail with operations in flight.
class PollSet {
public:
    bool empty() const { return size_ == 0; }
    /// A negative one is ignored by the kernel.
    void add(int descriptor) { entries_.at(size_++) = {descriptor, POLLIN, 0}; }

private:
    friend class Doorbell;

    std::array<pollfd, 32> entries_;
    std::size_t size_ = 0;
};

/// Valid when zero-filled.
class Doorbell {
public:
    /// Read this before looking for work one last time, so that no ring in between is lost.
    std::uint32_t rings_so_far() const { return rings_.load(std::memory_order_acquire); }

    /// Returns once the bell has rung more than `rings` times, or after `timeout`, or for no reason.
    void wait(std::uint32_t rings, Nanoseconds timeout);

    /// Makes `watch` possible, for as long as the result is kept. Only for the owner.
    [[nodiscard]] Descriptor open_socket();
    /// Like `wait`, but also returns once one of `descriptors` is readable. One thread at a time may do this.
    void watch(std::uint32_t rings, Nanoseconds timeout, PollSet& descriptors);

    /// Wakes all who wait. Needs no lock.
    [[gnu::cold]] void ring();

private:
    void write_to_socket() const;

    std::atomic<std::uint32_t> rings_; ///< Publishes the event behind a ring to the thread that wakes.

    /// A futex cannot be waited on together with descriptors, so a ring also writes to a socket while this is set. With
    /// `rings_`, sequentially consistent: either the ringer sees the watcher, or the watcher sees the ring.
    std::atomic<bool> watched_;
    int socket_; ///< The owner's descriptor.
    SocketName name_;
};

} // namespace cohort::ipc
