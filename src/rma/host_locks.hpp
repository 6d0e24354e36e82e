/// The locks of the ranks of a window that share a segment on this host.
///
/// All who use a rank's part take the same locks: the origins that share its segment do so themselves, and its target
/// handler does for the others. A process that shares no segment has just its own locks, in private memory.
///
/// A lock is *lost* when a process has died that held it or stood in line for it. Waiting for it then fails, since what
/// it guards may be half written.
#pragma once

#include "base/bytes.hpp"
#include "coll/membership.hpp"
#include "coll/task.hpp"
#include "progress/source.hpp"
#include "registry/settings.hpp"
#include "rma/ticket_lock.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <vector>

namespace cohort::rma {

/// Valid when zero-filled.
struct SharedLock {
    TicketLock tickets;
    /// A waiter increments this and then reads the lock; a holder releases the lock and then reads this. So one sees
    /// the other.
    std::atomic<int> waiters;
    std::atomic<bool> is_lost; ///< Ordered as `tickets` is.
};

/// How many tickets one process has drawn and not given back, for the locks of each sharer. On a host with more,
/// several count as one. It writes this only in a job that tolerates faults, and others read it only after its death.
using Tickets = std::array<std::atomic<std::uint16_t>, 64>;

/// The control block of one rank. Nothing touches it until the first lock, so it costs a new window no page.
struct alignas(false_sharing_range) Control {
    SharedLock epoch;       ///< What MPI_Win_lock takes.
    SharedLock updates;     ///< For the elements that are not lock-free.
    SharedLock regions;     ///< For the RegionTable of a dynamic window, and the memory that it lists.
    std::atomic<int> waits; ///< This rank's, for any lock of the window. Ordered by `waiters`.
    /// This rank's. Those for epochs are apart, since MPI_Win_lock_all may hold them for as long as the window lasts.
    Tickets epoch_tickets;
    Tickets other_tickets;
};

Error lost_lock();

class HostLocks final : private PendingWork {
public:
    /// `controls` has an entry for each of `sharers`, which ascend. It is null if this process is alone.
    HostLocks(const Membership& members, std::vector<int> sharers, Control* controls);
    ~HostLocks();

    /// The ranks whose locks are here, in ascending order. This process is one.
    const std::vector<int>& sharers() const { return sharers_; }
    bool has(int rank) const { return all_share_ || std::ranges::binary_search(sharers_, rank); }
    Control& of(int rank) const {
        assert(has(rank));
        return controls_[all_share_ ? rank : std::ranges::lower_bound(sharers_, rank) - sharers_.begin()];
    }
    Control& own() const { return of(own_rank_); }

    /// May drop the library's lock and make progress. Throws if the lock is lost.
    void acquire(SharedLock& lock, LockMode mode) {
        count_ticket(lock, 1);
        if (const TicketLock::Ticket ticket = lock.tickets.request(mode); !lock.tickets.admits(ticket))
            wait(lock, ticket);
    }
    /// The same for code that runs from progress, and so must not block.
    Task acquire_in_background(SharedLock& lock, LockMode mode);

    void release(SharedLock& lock, LockMode mode) {
        lock.tickets.release(mode);
        count_ticket(lock, -1);
        if (lock.waiters != 0)
            wake_waiters();
    }

    /// Never waits.
    bool try_acquire(SharedLock& lock, LockMode mode) {
        count_ticket(lock, 1);
        const bool is_taken = lock.tickets.try_acquire(mode);
        if (!is_taken)
            count_ticket(lock, -1);
        return is_taken;
    }

    /// For a ticket that will never be given back.
    void lose(SharedLock& lock);
    /// For a lock that is lost.
    void await_live_holders(const SharedLock& lock) const;

    struct Release {
        void operator()(SharedLock* lock) const { locks->release(*lock, mode); }
        HostLocks* locks;
        LockMode mode;
    };
    /// Holds a lock for a scope, unless it is null.
    using Held = std::unique_ptr<SharedLock, Release>;

    Held hold(SharedLock& lock, LockMode mode) {
        acquire(lock, mode);
        return {&lock, {this, mode}};
    }
    Held try_hold(SharedLock& lock, LockMode mode) { return {try_acquire(lock, mode) ? &lock : nullptr, {this, mode}}; }

private:
    class Wait;

    struct Waiter : Hook<Waiter> {
        TicketLock::Ticket ticket{};
        Completion admission;
    };

    void count_ticket(const SharedLock& lock, int change) const {
        if (counts_tickets_) [[unlikely]]
            record_ticket(lock, change);
    }
    void record_ticket(const SharedLock& lock, int change) const;
    std::atomic<std::uint16_t>& tickets_of(int rank, const SharedLock& lock) const;
    bool is_lost(const SharedLock& lock) const;

    void wait(SharedLock& lock, TicketLock::Ticket ticket);
    void wake_waiters();
    bool admit_background_waiters();

    bool retry() override { return admit_background_waiters(); }
    bool has_work() const override;

    Group processes_;
    int own_rank_;
    std::vector<int> sharers_;
    bool all_share_;
    std::unique_ptr<Control> private_control_;
    Control* controls_;
    const bool counts_tickets_ = settings().fault_tolerance;
    std::map<SharedLock*, List<Waiter, Waiter>> background_waiters_; ///< In the order of their tickets.
};

} // namespace cohort::rma
