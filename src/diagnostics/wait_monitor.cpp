#include "diagnostics/wait_monitor.hpp"

#include "base/lock.hpp"
#include "comm/communicator.hpp"
#include "diagnostics/program_threads.hpp"
#include "diagnostics/wait_report.hpp"
#include "registry/settings.hpp"
#include "runtime/wait_states.hpp"

#include <algorithm>
#include <ctime>

#include <execinfo.h>

namespace cohort {
namespace {

int finalized_foreign_peers() {
    int count = 0;
    for (const auto& [process, description] : engine().processes.foreign())
        if (const Peer* peer = engine().processes.find_peer(process))
            count += peer->state() == Peer::State::finalized ? 1 : 0;
    return count;
}

Nanoseconds processor_time() {
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * second + time.tv_nsec;
}

/// A thread in an idle wait.
struct Waiter {
    const IdleWait* wait;
    ThreadIdentity thread = {};
    WaitingThread call = {};
    int polls = 0; ///< Since the last that was counted for the rank.
};

class WaitMonitor final : public WaitObserver {
public:
    explicit WaitMonitor(WaitStates& states) : states_(states) {}

    void wait_goes_on(const IdleWait& wait) override;
    void wait_ends(const IdleWait& wait) override;

    void note_opened() const { states_.own().finalized = false; }
    void note_closed(bool was_last) const;

private:
    bool look_at_other_threads();
    void count_poll(Waiter& waiter, bool has_looked);
    void publish();
    void withdraw();
    void publish_packet_counts() const;
    void retire_contexts() const;

    WaitStates& states_;
    std::vector<Waiter> waiters_; ///< In the order of their threads' ids, which is mostly that of their creation.
    bool is_published_ = false;   ///< Whether the table has a report of them all.

    // What that report rests on, besides the operations.
    std::uint64_t retirements_seen_ = 0;
    int finalized_foreign_peers_ = 0;
    bool had_uncounted_events_ = false;
    bool threads_may_act_ = true;

    // The latest look at the program's other threads.
    Nanoseconds last_look_ = 0;
    Nanoseconds processor_time_ = 0;
    std::int64_t handovers_seen_ = 0;
    std::optional<IdleThreads> idle_threads_;
};

/// Whatever level it has asked for, any thread of the program may call MPI, and so end a wait here or elsewhere.
/// Withdraws a report that no longer holds. Returns whether a look was due.
bool WaitMonitor::look_at_other_threads() {
    // Several waiting threads pass the lock around by themselves.
    const bool one_has_called =
        std::exchange(handovers_seen_, Lock::handovers()) != Lock::handovers() && waiters_.size() == 1;
    // Asking the kernel costs more than a poll, and some providers need many polls a period.
    const Nanoseconds elapsed = now() - last_look_;
    if (!one_has_called && is_published_ && elapsed < IdleWait::period)
        return false;
    last_look_ += elapsed;

    std::vector<ThreadIdentity> waiting;
    waiting.reserve(waiters_.size());
    for (const Waiter& waiter : waiters_)
        waiting.push_back(waiter.thread);
    std::optional<IdleThreads> idle = one_has_called ? std::nullopt : find_idle_threads(waiting);
    const bool has_changed = idle != idle_threads_;
    const bool may_act = !idle || (has_changed && !idle->empty());
    if (may_act != threads_may_act_ || (has_changed && !may_act))
        withdraw();
    threads_may_act_ = may_act;
    idle_threads_ = std::move(idle);

    const Nanoseconds used = processor_time() - processor_time_;
    processor_time_ += used;
    if (one_has_called || used > elapsed / 10)
        ++states_.own().thread_activity;
    return true;
}

void WaitMonitor::wait_goes_on(const IdleWait& wait) try {
    auto waiter = std::ranges::find(waiters_, &wait, &Waiter::wait);
    if (waiter == waiters_.end()) {
        withdraw();
        Waiter added{&wait};
        added.call.stack_depth = backtrace(added.call.stack.data(), static_cast<int>(added.call.stack.size()));
        const auto id_of = [](const Waiter& each) { return each.thread.id; };
        waiter = waiters_.insert(std::ranges::upper_bound(waiters_, added.thread.id, {}, id_of), added);
    }
    const bool has_looked = look_at_other_threads();
    if (states_.table().retirements != retirements_seen_ || finalized_foreign_peers() != finalized_foreign_peers_ ||
        engine().transports.has_uncounted_events() != had_uncounted_events_)
        withdraw();
    if (is_published_)
        count_poll(*waiter, has_looked);
    else
        publish();
    states_.advance_program_number();
} catch (const std::bad_alloc&) { // The wait itself needs no memory, and goes on.
    withdraw();
}

/// Between two polls that are counted, each thread must have tested its condition afresh: it may be stopped, or have
/// been about to leave. A thread reports a poll only after the sleep that follows it, so that takes two reports.
void WaitMonitor::count_poll(Waiter& waiter, bool has_looked) {
    constexpr int enough = 2;
    waiter.polls = std::min(waiter.polls + 1, enough);
    if (waiters_.size() > 1 && (!has_looked || std::ranges::min(waiters_, {}, &Waiter::polls).polls < enough))
        return;
    for (Waiter& each : waiters_)
        each.polls = 0;
    ++states_.own().idle_polls;
}

void WaitMonitor::wait_ends(const IdleWait& wait) {
    withdraw();
    std::erase_if(waiters_, [&](const Waiter& waiter) { return waiter.wait == &wait; });
}

void WaitMonitor::withdraw() {
    if (std::exchange(is_published_, false))
        ++states_.own().version;
}

void WaitMonitor::publish() {
    retirements_seen_ = states_.table().retirements;
    finalized_foreign_peers_ = finalized_foreign_peers();
    had_uncounted_events_ = engine().transports.has_uncounted_events();
    std::vector<const IdleWait*> waits;
    for (Waiter& waiter : waiters_) {
        waits.push_back(waiter.wait);
        waiter.polls = 0;
    }
    static WaitReport report; // Too large for a thread's stack, and touched only if there is a long wait.
    describe_waits(waits, states_, report);
    publish_packet_counts();
    for (int index = 0; index < report.thread_count; ++index) {
        report.threads[index].stack = waiters_[index].call.stack;
        report.threads[index].stack_depth = waiters_[index].call.stack_depth;
    }
    report.is_conclusive &= settings().deadlock_detection;
    report.other_threads_may_act = threads_may_act_;
    is_published_ = true;
    // A reader that sees a byte of this report also sees that the version of the last one has ended.
    std::atomic_thread_fence(std::memory_order_release);
    copy_report(report, states_.own().report);
    ++states_.own().version;
}

void WaitMonitor::publish_packet_counts() const {
    const std::vector<PacketCount> counts = engine().transports.packet_counts().value_or(std::vector<PacketCount>());
    std::uint32_t balance = 0;
    for (const PacketCount& count : counts)
        balance += count.sent - count.received;
    states_.own().packet_balance = balance;
    states_.own().packet_counts.store(counts);
}

/// Publishes which contexts will never send or receive again, so that a wait on one of them is known to be hopeless.
void WaitMonitor::retire_contexts() const {
    const auto retire_before = [&](ContextId id, std::uint32_t generation) {
        if (auto& generations = states_.own().retired_generations; slot_of(id) < generations.size())
            generations[slot_of(id)] = generation;
    };
    for (const ContextId next : Context::free_ids())
        retire_before(next, generation_of(next));
    for (const Communicator& comm : Communicator::all()) {
        if (!comm.session)
            continue;
        // A receive that the program has left pending still takes its message, in a later session if need be.
        const Context& context = comm.context;
        const bool is_over = comm.session->is_closed && !context.user.has_posted() && !context.internal.has_posted();
        retire_before(context.id(), generation_of(context.id()) + (is_over ? 1 : 0));
    }
    ++states_.table().retirements;
}

void WaitMonitor::note_closed(bool was_last) const {
    // A queued packet may be the answer to a message of one of those contexts.
    bool has_queued_packets = false;
    for (const Operation& operation : Operation::tracked())
        has_queued_packets |= operation.describe().kind == Operation::Kind::queued_packets;
    publish_packet_counts(); // First, since what a retired context has sent may still be in flight.
    if (!has_queued_packets)
        retire_contexts();
    states_.own().finalized = was_last;
}

WaitMonitor* monitor = nullptr; ///< Stays until the process exits, as the engine does.

} // namespace

void note_session_opened() {
    if (WaitStates* states = engine().launcher.wait_states(); states && !monitor)
        monitor = new WaitMonitor(*states);
    if (monitor)
        monitor->note_opened();
}

void note_session_closed(bool was_last) {
    if (monitor)
        monitor->note_closed(was_last);
}

} // namespace cohort
