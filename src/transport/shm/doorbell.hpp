/// Where a process sleeps, and how any thread of any process on the host wakes it. Lives in shared memory.
#pragma once

#include "base/clock.hpp"

#include <atomic>
#include <cstdint>

namespace cohort::shm {

/// Valid when zero-filled.
class Doorbell {
public:
    /// Take this before looking for work one last time, so that no ring in between is lost.
    std::uint32_t rings_so_far() const { return rings_.load(std::memory_order_acquire); }

    /// Returns once the bell has rung more than `rings` times, or after `timeout`, or for no reason.
    void wait(std::uint32_t rings, Nanoseconds timeout);

    /// Wakes all who wait. Needs no lock.
    [[gnu::cold]] void ring();

private:
    std::atomic<std::uint32_t> rings_; ///< Orders the reason for a ring before the sleeper's look at it.
};

} // namespace cohort::shm
