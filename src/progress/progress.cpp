#include "progress/progress.hpp"

#include "base/lock.hpp"
#include "progress/completion.hpp"
#include "progress/source.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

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

bool poll_events() try { return poll_event_sources(); } catch (const std::exception&) {
    abort_job_over_exception();
}

bool progress() try {
    bool advanced = poll_event_sources();
    if (PendingWork::any()) {
        [[maybe_unused]] const Polling polling;
        advanced |= PendingWork::retry_all();
    }
    if (Completion::any_callback_is_due()) {
        Completion::run_due_callbacks();
        advanced = true;
    }
    if (advanced)
        notify_threads();
    return advanced;
} catch (const std::exception&) {
    abort_job_over_exception();
}

void progress_or_yield() {
    // Only a busy loop yields. A program that tests between long computations must not lose its time slice each time.
    constexpr Nanoseconds busy_loop_period = 20 * microsecond;
    static Nanoseconds last_idle = 0;
    // A program with several threads in MPI may have more of them than processors, whichever has the lock's bias.
    if (progress() || !(wait_environment.is_oversubscribed || Lock::handovers() > 0))
        return;
    if (now() - last_idle < busy_loop_period) {
        ++counters.yields;
        const Unlocked unlocked;
        sched_yield();
    }
    last_idle = now();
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
