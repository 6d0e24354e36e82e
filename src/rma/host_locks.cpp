#include "rma/host_locks.hpp"

#include "engine/engine.hpp"

namespace cohort::rma {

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

void HostLocks::wait(SharedLock& lock, TicketLock::Ticket ticket) {
    const Wait wait(own(), lock);
    // The holder can wake this process only if it has a shared-memory connection to it.
    wait_until([&] { return lock.tickets.admits(ticket); }, {.longest_sleep = millisecond});
}

Task HostLocks::acquire_in_background(SharedLock& lock, LockMode mode) {
    Waiter waiter;
    waiter.ticket = lock.tickets.request(mode);
    if (lock.tickets.admits(waiter.ticket))
        co_return;
    const Wait wait(own(), lock);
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
    }
    return admitted;
}

bool HostLocks::has_work() const {
    return std::ranges::any_of(background_waiters_, [](const auto& entry) { return !entry.second.empty(); });
}

} // namespace cohort::rma
