#include "diagnostics/wait_monitor.hpp"

#include "base/lock.hpp"
#include "comm/communicator.hpp"
#include "diagnostics/program_threads.hpp"
#include "diagnostics/wait_report.hpp"
#include "registry/settings.hpp"
#include "runtime/wait_states.hpp"

#include <algorithm>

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

class WaitMonitor final : public WaitObserver {
public:
    explicit WaitMonitor(WaitStates& states) : states_(states) {}

    void wait_goes_on(const IdleWait& wait) override;
    void wait_ends(const IdleWait& wait) override;

    void note_opened() const { states_.own().finalized = false; }
    void note_closed(bool was_last) const;

private:
    bool other_threads_may_call();
    void publish(const IdleWait& wait);
    void publish_packet_balance() const;
    void retire_contexts() const;

    WaitStates& states_;
    const IdleWait* reported_wait_ = nullptr; ///< Of several threads that wait, the first.

    // What that report rests on, besides the operations.
    std::uint64_t retirements_seen_ = 0;
    int finalized_foreign_peers_ = 0;
    bool other_threads_could_call_ = false;

    // The latest look at the program's other threads.
    Nanoseconds next_look_ = 0;
    std::int64_t handovers_seen_ = 0;
    bool threads_may_act_ = true;
};

/// Whatever level it has asked for, any thread of the program may call MPI, and so end a wait here or elsewhere.
bool WaitMonitor::other_threads_may_call() {
    const bool one_has_called = std::exchange(handovers_seen_, Lock::handovers()) != Lock::handovers();
    // Asking the kernel costs more than a poll, and some providers need many polls a period.
    if (one_has_called || !reported_wait_ || now() >= next_look_) {
        threads_may_act_ = one_has_called || other_threads_may_act();
        next_look_ = now() + IdleWait::period;
    }
    return threads_may_act_;
}

void WaitMonitor::wait_goes_on(const IdleWait& wait) try {
    const bool others_may_call = other_threads_may_call();
    const bool is_outdated = std::exchange(other_threads_could_call_, others_may_call) != others_may_call ||
                             states_.table().retirements != retirements_seen_ ||
                             finalized_foreign_peers() != finalized_foreign_peers_;
    if (is_outdated && reported_wait_)
        wait_ends(*reported_wait_);
    if (!reported_wait_)
        publish(wait);
    else if (reported_wait_ == &wait)
        ++states_.own().idle_polls;
    states_.advance_program_number();
} catch (const std::bad_alloc&) { // NOLINT(bugprone-empty-catch): the wait itself needs no memory, and goes on.
}

void WaitMonitor::wait_ends(const IdleWait& wait) {
    if (reported_wait_ != &wait)
        return;
    reported_wait_ = nullptr;
    ++states_.own().version;
}

void WaitMonitor::publish(const IdleWait& wait) {
    retirements_seen_ = states_.table().retirements;
    finalized_foreign_peers_ = finalized_foreign_peers();
    static WaitReport report; // Too large for a thread's stack, and touched only if there is a long wait.
    describe_wait(wait, states_, report);
    publish_packet_balance();
    report.stack_depth = backtrace(report.stack.data(), static_cast<int>(report.stack.size()));
    report.is_conclusive &= settings().deadlock_detection && !other_threads_could_call_;
    reported_wait_ = &wait;
    // A reader that sees a byte of this report also sees that the version of the last one has ended.
    std::atomic_thread_fence(std::memory_order_release);
    copy_report(report, states_.own().report);
    ++states_.own().version;
}

void WaitMonitor::publish_packet_balance() const {
    if (const std::optional<std::uint32_t> balance = engine().transports.packet_balance())
        states_.own().packet_balance = *balance;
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
    if (!has_queued_packets)
        retire_contexts();
    publish_packet_balance();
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
