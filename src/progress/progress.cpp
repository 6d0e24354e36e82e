#include "progress/progress.hpp"

#include "base/lock.hpp"
#include "progress/absent_peers.hpp"
#include "progress/activity.hpp"
#include "progress/alert.hpp"
#include "progress/completion.hpp"
#include "progress/periodic.hpp"
#include "progress/source.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

#include <algorithm>

#include <sched.h>

namespace cohort {
namespace {

/// Checks that no source makes progress or waits, which would poll the sources within a poll.
struct Polling {
#ifndef NDEBUG
    Polling() {
        assert(!is_active);
        is_active = true;
    }
    ~Polling() { is_active = false; }
    static inline bool is_active = false;
#endif
};

[[gnu::always_inline]] inline bool poll_event_sources() {
    [[maybe_unused]] const Polling polling;
    bool advanced = false;
    for (EventSource& source : EventSource::all())
        advanced |= source.poll();
    return advanced;
}

} // namespace

bool poll_events() try {
    const bool advanced = poll_event_sources();
    if (advanced)
        own_activity->polls_when_served.set(0);
    return advanced;
} catch (const std::exception&) {
    abort_job_over_exception();
}

bool progress() try {
    own_activity->polls.add(1);
    bool advanced = false;
    if (own_activity->polls.get() % 1024 == 0) [[unlikely]] { // Traffic with others may never leave this process idle.
        wake_absent_peers();
        run_periodic_work_if_due();
        advanced = Alert::handle_if_raised();
    }
    advanced |= poll_event_sources() || Alert::handle_if_raised();
    if (PendingWork::any()) {
        [[maybe_unused]] const Polling polling;
        advanced |= PendingWork::retry_all();
    }
    if (Completion::any_callback_is_due())
        advanced |= Completion::run_due_callbacks();
    if (advanced)
        notify_threads();
    Alarm::note_progress();
    return advanced;
} catch (const std::exception&) {
    abort_job_over_exception();
}

bool progress_or_yield() {
    // Only a busy loop yields. A program that tests between long computations must not lose its time slice each time.
    constexpr Nanoseconds busy_loop_period = 20 * microsecond;
    static Nanoseconds last_idle = 0;
    if (progress())
        return true;
    if (own_activity->operations.get() > 0)
        wake_absent_peers();
    run_periodic_work_if_due();
    // A program with several threads in MPI may have more of them than processors, whichever has the lock's bias.
    if (!wait_environment.is_oversubscribed && Lock::handovers() == 0)
        return false;
    if (now() - last_idle < busy_loop_period) {
        ++counters.yields;
        const Unlocked unlocked;
        sched_yield();
    }
    last_idle = now();
    return false;
}

bool progress_and_test(Condition over) {
    constexpr Nanoseconds longest_test = 2 * millisecond;
    constexpr Nanoseconds longest_pause = 50 * microsecond;
    if (!progress_or_yield() || own_activity->operations.get() == 0)
        return over();
    // The other end of a pipeline takes about as long for a chunk as this one has.
    Nanoseconds time = now();
    const Nanoseconds end = time + longest_test;
    for (Nanoseconds end_of_pause = time; !over();) {
        if (time > end || own_activity->operations.get() == 0)
            return false;
        const bool advanced = progress();
        const Nanoseconds start = std::exchange(time, now());
        if (advanced)
            end_of_pause = time + std::min(4 * (time - start), longest_pause);
        else if (time >= end_of_pause)
            return over();
    }
    return true;
}

void progress_in_proportion(int requests) {
    constexpr int requests_per_poll = 16;
    constexpr Nanoseconds idle_time_per_request = 4; // Lets a sender resume that a full ring had stopped.
    Nanoseconds idle_time_left = requests * idle_time_per_request;
    if (!progress())
        return;
    for (int polls = requests / requests_per_poll; polls > 0 && idle_time_left > 0;) {
        const Nanoseconds start = now();
        if (progress()) {
            --polls;
        } else {
            if (const Unlocked unlocked; wait_environment.is_oversubscribed)
                sched_yield();
            idle_time_left -= now() - start;
        }
    }
}

} // namespace cohort
