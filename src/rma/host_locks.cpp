#include "rma/host_locks.hpp"

#include "comm/failures.hpp"
#include "engine/engine.hpp"

namespace cohort::rma {

Error lost_lock() {
    ++disruptions; // This process may not have heard of that failure yet.
    return {MPIX_ERR_PROC_FAILED, "a process has failed while it held a lock of the window, or waited for it"};
}

/// Asks those who release a lock to wake this process, for as long as it exists.
class HostLocks::Wait {
public:
    Wait(Control& own, SharedLock& lock) : own_(own), lock_(lock) {
        ++own_.waits;
        ++lock_.waiters;
    }
    Wait(const Wait&) = delete;
    Wait& operator=(const Wait&) = delete;
    ~Wait() {
        --lock_.waiters;
        --own_.waits;
    }

private:
    Control& own_;
    SharedLock& lock_;
};

HostLocks::HostLocks(const Membership& members, std::vector<int> sharers, Control* controls)
    : processes_(members.processes), own_rank_(members.rank), sharers_(std::move(sharers)),
      all_share_(std::ssize(sharers_) == members.size()),
      private_control_(controls ? nullptr : std::make_unique<Control>()),
      controls_(controls ? controls : private_control_.get()) {
    assert(controls || sharers_.size() == 1);
}

HostLocks::~HostLocks() {
    assert(!has_work());
    if (is_linked())
        unlink();
}

std::atomic<std::uint16_t>& HostLocks::tickets_of(int rank, const SharedLock& lock) const {
    const std::size_t index =
        (reinterpret_cast<const std::byte*>(&lock) - reinterpret_cast<const std::byte*>(controls_)) / sizeof(Control);
    Tickets& tickets = &controls_[index].epoch == &lock ? of(rank).epoch_tickets : of(rank).other_tickets;
    return tickets[index % tickets.size()];
}

/// A ticket is counted before it is drawn and after it is given back, so a death in between errs on the safe side. Only
/// the compiler could change that order, since all that a dead process has stored becomes visible.
void HostLocks::record_ticket(const SharedLock& lock, int change) const {
    std::atomic<std::uint16_t>& count = tickets_of(own_rank_, lock);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    count.store(count.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
}

bool HostLocks::is_lost(const SharedLock& lock) const {
    const auto had_ticket = [&](ProcessId process) {
        const int rank = processes_.rank_of(process);
        return rank >= 0 && has(rank) && tickets_of(rank, lock) > 0;
    };
    return lock.is_lost || std::ranges::any_of(engine().processes.failed(), had_ticket);
}

void HostLocks::lose(SharedLock& lock) {
    lock.is_lost = true;
    count_ticket(lock, -1);
    wake_waiters();
}

void HostLocks::await_live_holders(const SharedLock& lock) const {
    const GroupWatch watch(processes_);
    for (const int rank : sharers_)
        if (rank != own_rank_)
            wait_until([&] { return tickets_of(rank, lock) == 0 || engine().processes.has_failed(processes_[rank]); },
                       {.longest_sleep = millisecond});
}

void HostLocks::wait(SharedLock& lock, TicketLock::Ticket ticket) {
    const Wait wait(own(), lock);
    const GroupWatch watch(processes_);
    // The holder can wake this process only if it has a shared-memory connection to it.
    wait_until([&] { return lock.tickets.admits(ticket) || is_lost(lock); }, {.longest_sleep = millisecond});
    if (!lock.tickets.admits(ticket)) {
        lose(lock);
        throw lost_lock();
    }
}

Task HostLocks::acquire_in_background(SharedLock& lock, LockMode mode) {
    Waiter waiter;
    count_ticket(lock, 1);
    waiter.ticket = lock.tickets.request(mode);
    if (lock.tickets.admits(waiter.ticket))
        co_return;
    const Wait wait(own(), lock);
    if (is_lost(lock)) {
        lose(lock);
        throw lost_lock();
    }
    waiter.admission.expect();
    background_waiters_[&lock].push_back(waiter);
    if (sharers_.size() > 1) // Otherwise every release is this process's own, and there is nothing to poll for.
        schedule();
    co_await Awaiting(&waiter.admission);
}

void HostLocks::wake_waiters() {
    admit_background_waiters();
    notify_threads();
    for (const int rank : sharers_)
        if (rank != own_rank_ && of(rank).waits > 0)
            if (Connection* connection = engine().processes.peer(processes_[rank]).connection())
                connection->wake_peer();
}

bool HostLocks::admit_background_waiters() {
    bool admitted = false;
    for (auto& [lock, waiters] : background_waiters_) {
        while (!waiters.empty() && lock->tickets.admits(waiters.front().ticket)) {
            waiters.pop_front().admission.finish();
            admitted = true;
        }
        for (; !waiters.empty() && is_lost(*lock); admitted = true) {
            lock->is_lost = true;
            count_ticket(*lock, -1);
            waiters.front().admission.record(lost_lock());
            waiters.pop_front().admission.finish();
        }
    }
    return admitted;
}

bool HostLocks::has_work() const {
    return std::ranges::any_of(background_waiters_, [](const auto& entry) { return !entry.second.empty(); });
}

} // namespace cohort::rma
