#include "progress/wait.hpp"

#include "base/lock.hpp"
#include "progress/absent_peers.hpp"
#include "progress/source.hpp"
#include "registry/counters.hpp"
#include "registry/tunables.hpp"

#include <algorithm>

#include <sched.h>

namespace cohort {
namespace {

WaitObserver* observer = nullptr;

/// A yield hands a whole time slice to a process that computes, whereas a thread that wakes from a sleep runs at once.
/// So after a slow yield, this process sleeps in place of yielding for a while.
Nanoseconds no_yielding_before = 0;

int queued_events() {
    int events = 0;
    for (const EventSource& source : EventSource::all())
        events += source.queued_events();
    return events;
}

void yield(Nanoseconds start) {
    ++counters.yields;
    {
        const Unlocked unlocked;
        sched_yield();
    }
    const Nanoseconds end = now();
    // If many packets have come meanwhile, the other ranks were sending and not computing. Sleeping would then cost a
    // wake-up for each packet.
    const Nanoseconds unexplained = end - start - 20 * microsecond * wait_environment.local_ranks;
    if (unexplained > millisecond && unexplained > millisecond + 250 * microsecond * (queued_events() - 1))
        no_yielding_before = end + 8 * std::min(end - start, 10 * millisecond);
}

/// No event says when pending work can go on, or when a peer has left MPI.
Nanoseconds time_to_next_retry(Nanoseconds idle) {
    const bool watches_peers = wake_absent_peers();
    if (!watches_peers && !PendingWork::any())
        return forever;
    const Nanoseconds shortest = PendingWork::any() ? 50 * microsecond : patience_with_peers();
    return std::min(std::max(idle / 8, shortest), 10 * millisecond);
}

struct ObservedWait : IdleWait {
    ~ObservedWait() { observer->wait_ends(*this); }
};

/// Sleeps once. After `IdleWait::period` without events, it sleeps on under the observer until something happens.
[[gnu::noinline]] SleepResult sleep(Condition over, WaitStyle style, Nanoseconds idle) {
    const Nanoseconds longest = std::min(style.longest_sleep, observer ? IdleWait::period : forever);
    const auto sleep_once = [&] { return sleep_unless(over, std::min(longest, time_to_next_retry(idle))); };
    if (!observer || idle < IdleWait::period)
        return sleep_once();
    const ObservedWait wait{{over, style}};
    for (SleepResult last = SleepResult::slept;;) {
        if (last == SleepResult::slept)
            observer->wait_goes_on(wait);
        last = sleep_once();
        if (last == SleepResult::work_found || last == SleepResult::wait_over)
            return last;
    }
}

/// Counts its scope as waiting, if a tool traces.
struct WaitTimer {
    ~WaitTimer() {
        if (start != 0) [[unlikely]]
            counters.wait_time += now() - start;
    }
    const Nanoseconds start = is_tracing ? now() : 0;
};

Count polls_before_yielding(WaitStyle style) {
    if (wait_environment.is_oversubscribed || style.is_external)
        return 0;
    // Threads may outnumber the processors, and one that spins keeps taking the lock from the others.
    return Lock::is_contended() ? tunables.spin_polls / 64 : tunables.spin_polls;
}

} // namespace

WaitObserver::WaitObserver() {
    assert(!observer);
    observer = this;
}

WaitObserver::~WaitObserver() {
    observer = nullptr;
}

void wait_until(Condition over, WaitStyle style) {
    const Waiting waiting;
    const WaitTimer timer;
    const Count spins = polls_before_yielding(style);
    int idle_polls = 0;
    unsigned busy_polls = 0;
    Nanoseconds idle_since = 0;
    while (!over()) {
        if (progress()) {
            if (++busy_polls % 16 == 0) // Work may never run out, and the other threads need their turn.
                const Unlocked unlocked;
            idle_polls = 0;
            idle_since = 0;
        } else if (idle_polls < spins) {
            if (++idle_polls % 32 == 0)
                wake_absent_peers();
            const Unlocked unlocked;
            cpu_relax();
        } else {
            const Nanoseconds time = now();
            idle_since = idle_since == 0 ? time : idle_since;
            const Nanoseconds idle = time - idle_since;
            if (idle < tunables.yield_microseconds * microsecond && time >= no_yielding_before && !style.is_external) {
                wake_absent_peers();
                yield(time);
                continue;
            }
            const SleepResult result = sleep(over, style, idle);
            if (result == SleepResult::wait_over)
                return;
            if (result == SleepResult::work_found)
                idle_since = 0;
        }
    }
}

} // namespace cohort
