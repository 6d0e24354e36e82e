/// A readers-writer ticket lock. It is granted in FIFO order, so that a rank which polls under it starves nobody.
///
/// It only keeps the order; how to wait is up to its user. It is valid when zero-filled, and may lie in shared memory.
#pragma once

#include "rma/backend.hpp"

#include <atomic>
#include <cstdint>

namespace cohort::rma {

class TicketLock {
public:
    struct Ticket {
        std::uint64_t earlier_requests;
        LockMode mode;
    };

    Ticket request(LockMode mode) { return {requests_.fetch_add(weight(mode), std::memory_order_relaxed), mode}; }

    /// A writer waits for all who asked before it, and a reader only for the writers among them.
    bool admits(const Ticket& ticket) const {
        const std::uint64_t differing = releases_.load() ^ ticket.earlier_requests;
        return (ticket.mode == LockMode::exclusive ? differing : differing % one_reader) == 0;
    }

    /// Takes the lock if that needs no waiting. Otherwise it leaves no request behind.
    bool try_acquire(LockMode mode) {
        std::uint64_t earlier = requests_.load(std::memory_order_relaxed);
        while (admits({earlier, mode}))
            if (requests_.compare_exchange_weak(earlier, earlier + weight(mode), std::memory_order_relaxed))
                return true;
        return false;
    }

    void release(LockMode mode) { releases_.fetch_add(weight(mode)); }

private:
    /// Both counters have the writers in their low half and the readers above. They overflow alike.
    static constexpr std::uint64_t one_reader = std::uint64_t{1} << 32;
    static constexpr std::uint64_t weight(LockMode mode) { return mode == LockMode::exclusive ? 1 : one_reader; }

    std::atomic<std::uint64_t> requests_; ///< Orders nothing.
    std::atomic<std::uint64_t> releases_; ///< Orders a holder's accesses before those of the next.
};

} // namespace cohort::rma
