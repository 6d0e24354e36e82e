/// A doorbell: the futex on which a process sleeps. It lies in shared memory, so any thread on the host can ring it to
/// wake that process.
#pragma once

#include "base/clock.hpp"
#include "ipc/wake_socket.hpp"

#include <atomic>
#include <cstdint>

namespace cohort::ipc {

/// Valid when zero-filled.
class Doorbell {
public:
    /// Read this before looking for work one last time, so that no ring in between is lost.
    std::uint32_t rings_so_far() const { return rings_.load(std::memory_order_acquire); }

    /// Returns once the bell has rung more than `rings` times, or after `timeout`, or for no reason.
    void wait(std::uint32_t rings, Nanoseconds timeout);

    /// Makes `watch` possible, for as long as the result is kept. Only for the owner.
    [[nodiscard]] Descriptor open_socket() { return watcher_.open(); }
    /// Like `wait`, but also returns once one of `descriptors` is readable. One thread at a time may do this.
    void watch(std::uint32_t rings, Nanoseconds timeout, PollSet& descriptors);

    /// Wakes all who wait. Needs no lock.
    [[gnu::cold]] void ring();
    /// Tells the owner of news that no packet brings (progress/alert.hpp), even while its program computes.
    void alert();

    /// The owner's progress thread sleeps on this. A ring wakes it too while `is_forwarded` is set.
    WakeSocket progress_thread;
    std::atomic<bool> is_forwarded; ///< Sequentially consistent, as a WakeSocket is.
    std::atomic<bool> is_alerted;   ///< Publishes the news. The owner clears it before it looks.

private:
    std::atomic<std::uint32_t> rings_; ///< Publishes the event behind a ring to the thread that wakes.
    WakeSocket watcher_;
};

} // namespace cohort::ipc
