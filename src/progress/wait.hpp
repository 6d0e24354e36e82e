/// Blocking: a waiting thread makes progress, and while there is none it spins, then yields, then sleeps.
#pragma once

#include "progress/activity.hpp"
#include "progress/alarm.hpp"
#include "progress/completion.hpp"
#include "progress/progress.hpp"
#include "progress/thread.hpp"

namespace cohort {

/// A scope in which this thread stays to make progress. A blocking call opens one before it starts its operations, so
/// that they set no alarm, and so that their peers count on this process to do its part of the copying.
struct Waiting {
    [[gnu::always_inline]] Waiting() {
        own_activity->waiters.add(1);
        ProgressThread::relieve();
    }
    [[gnu::always_inline]] ~Waiting() {
        own_activity->waiters.add(-1);
        Alarm::note_wait_ended();
    }
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
};

/// Interrupts a Waiting scope for a system call that may take long, so that the progress thread stands in meanwhile.
struct NotWaiting {
    NotWaiting() {
        own_activity->waiters.add(-1);
        Alarm::note_wait_ended();
    }
    ~NotWaiting() {
        own_activity->waiters.add(1);
        ProgressThread::relieve();
    }
    NotWaiting(const NotWaiting&) = delete;
    NotWaiting& operator=(const NotWaiting&) = delete;
};

struct WaitStyle {
    /// Whether it is for the launcher or for another job. Their answers take long, so it sleeps at once.
    bool is_external = false;
    /// For a condition that can change with no event and no ring of the doorbell.
    Nanoseconds longest_sleep = forever;
};

/// Makes progress until `over` holds, and drops the lock meanwhile. Once `over` has held here, it is not called again.
/// It must keep no state between calls, since a hang report also calls it with completions that only pretend to be done
/// (Completion::would_satisfy).
/// Throws only what `over` throws.
void wait_until(Condition over, WaitStyle style = {});

/// Waits, and then throws the completion's error if it has one.
inline void wait_for(Completion& completion) {
    if (!completion.is_done())
        wait_until([&] { return completion.is_done(); });
    completion.throw_if_failed();
}

/// Tells the processor that this thread is spinning.
inline void cpu_relax() {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    asm volatile("isb");
#endif
}

/// A stretch of a wait in which nothing has happened for `period` or longer. It ends as soon as anything does.
struct IdleWait {
    static constexpr Nanoseconds period = 200 * millisecond;

    Condition over;
    WaitStyle style;
};

/// Is told of idle waits for as long as it exists, in order to report hangs. There is one at most.
class WaitObserver {
public:
    WaitObserver();
    WaitObserver(const WaitObserver&) = delete;
    WaitObserver& operator=(const WaitObserver&) = delete;
    virtual ~WaitObserver();

    /// Called at the start, and then at least once a period: after each poll that found no event and no packet half
    /// written.
    virtual void wait_goes_on(const IdleWait& wait) = 0;
    virtual void wait_ends(const IdleWait& wait) = 0;
};

} // namespace cohort
