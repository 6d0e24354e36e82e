#include "progress/thread.hpp"

#include "base/lock.hpp"
#include "base/threads.hpp"
#include "progress/absent_peers.hpp"
#include "progress/idle_processor.hpp"
#include "progress/operation.hpp"
#include "progress/periodic.hpp"
#include "progress/source.hpp"
#include "progress/wait.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <optional>

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

namespace cohort {
namespace {

// How long it polls in vain before it sleeps. Unless a processor is idle, that time is taken from the program.
constexpr Nanoseconds spin_without_work = 3 * microsecond; // A window's origin sends its next operation by then.
constexpr Nanoseconds spin_with_work = 10 * microsecond;
constexpr Nanoseconds spin_on_idle_processor = 200 * microsecond;

constexpr Nanoseconds shortest_pause = 20 * microsecond; // After it has found the lock held.
constexpr Nanoseconds shortest_sleep = 50 * microsecond;
constexpr Nanoseconds longest_sleep_with_work = 100 * millisecond;

std::optional<pthread_t> thread;
thread_local bool is_progress_thread = false;
int socket_descriptor = -1;
int timer_descriptor = -1;
bool is_enabled = false;
Nanoseconds last_advance = 0;

/// Held while it has the lock, so that a fork never copies the library in the middle of the thread's work.
std::mutex serving;
// These order nothing.
std::atomic<int> forks_waiting = 0;
std::atomic<bool> must_stop = false;

/// How to sleep next.
struct Sleep {
    Nanoseconds timeout = forever;
    bool listens = false;
    ipc::PollSet descriptors{};
};

ipc::Doorbell& doorbell() {
    return *wait_environment.doorbell;
}

} // namespace

/// One turn of the thread with the lock.
class Service {
public:
    Sleep run() {
        Alarm::begin_service();
        ProgressThread::relieve();
        const bool serves = is_enabled && own_activity->waiters.get() == 0;
        const std::optional<Sleep> sleep = serves ? serve() : std::nullopt;
        Alarm::end_service(busy_);
        discount_load(now() - start_);
        if (!sleep) {
            doorbell().progress_thread.arm();
            if (is_enabled)
                Alarm::set_for_work();
        }
        return sleep.value_or(Sleep());
    }

private:
    /// Nothing if it has had to stop early.
    std::optional<Sleep> serve() {
        ++counters.progress_thread_wakeups;
        run_periodic_work_if_due();
        if (own_activity->polls_when_served.get() == 0)
            last_advance = start_; // New work starts with short sleeps.
        // With a processor to itself it is as good as a waiting thread. Otherwise the peers should do the copying.
        const int waits = has_idle_processor_ ? 1 : 0;
        while (true) {
            own_activity->waiters.add(waits);
            const bool is_idle = work_until_idle();
            own_activity->waiters.add(-waits);
            if (!is_idle)
                return std::nullopt;
            const std::optional<Sleep> sleep = prepare_to_sleep();
            if (sleep && sleep->timeout > 0)
                return sleep;
            // A provider that never lets it sleep must not have the program's processor.
            if (sleep && now() - std::max(start_, last_advance) > spin_on_idle_processor)
                return Sleep{.timeout = growing_timeout(shortest_sleep, Alarm::long_delay()), .listens = true};
            ProgressThread::relieve();
        }
    }

    bool work_until_idle() {
        Nanoseconds spin_end = forever;
        for (Nanoseconds time = now(); time < spin_end;) {
            if (Lock::is_wanted() || forks_waiting > 0 || must_stop)
                return false;
            const bool advanced = progress();
            const Nanoseconds start = std::exchange(time, now());
            if (advanced) {
                busy_ += time - start;
                last_advance = time;
                spin_end = forever;
            } else if (spin_end == forever) {
                spin_end = time + spin_time();
            } else {
                wake_absent_peers();
                cpu_relax();
            }
        }
        return true;
    }

    Nanoseconds spin_time() const {
        if (wait_environment.is_oversubscribed)
            return 0;
        if (!has_work())
            return spin_without_work;
        return has_idle_processor_ ? spin_on_idle_processor : spin_with_work;
    }

    /// Whether an event would let this process do something that a peer may be waiting for.
    static bool has_work() {
        for (const Operation& operation : Operation::tracked())
            if (operation.needs_progress())
                return true;
        return PendingWork::any();
    }

    /// Nothing if its last poll has found work.
    static std::optional<Sleep> prepare_to_sleep() {
        Sleep sleep;
        const bool works = has_work();
        sleep.listens = works || EventSource::all().has_several();
        doorbell().progress_thread.arm();
        if (sleep.listens) {
            ProgressThread::is_listening_ = true;
            doorbell().is_forwarded = true;
            const bool is_armed = arm_event_sources();
            if (progress()) {
                last_advance = now();
                return std::nullopt;
            }
            for (EventSource& source : EventSource::all())
                if (const Nanoseconds longest = source.prepare_to_sleep(sleep.descriptors);
                    works || longest == 0 || !source.is_idle())
                    sleep.timeout = std::min(sleep.timeout, longest);
            if (!is_armed)
                sleep.timeout = std::min(sleep.timeout, shortest_sleep);
        }
        if (const bool watches_peers = wake_absent_peers_now(); watches_peers || PendingWork::any()) {
            const Nanoseconds longest = PendingWork::any() ? Alarm::long_delay() : longest_sleep_with_work;
            const Nanoseconds shortest = works ? shortest_sleep : Alarm::long_delay();
            sleep.timeout = std::min(sleep.timeout, growing_timeout(shortest, longest));
        }
        own_activity->polls_when_served.set(own_activity->polls.get());
        return sleep;
    }

    static Nanoseconds growing_timeout(Nanoseconds shortest, Nanoseconds longest) {
        return std::min(std::max(2 * (now() - last_advance), shortest), longest);
    }

    const Nanoseconds start_ = now();
    const bool has_idle_processor_ = has_idle_processor(start_);
    Nanoseconds busy_ = 0;
};

namespace {

std::optional<Sleep> try_to_serve() {
    const std::lock_guard no_fork(serving);
    if (!Lock::try_borrow())
        return std::nullopt;
    const Sleep sleep = Service().run();
    Lock::release();
    return sleep;
}

/// Since Linux 6.12, a thread that asks for short time slices runs as soon as it wakes. Older kernels ignore this, and
/// favour a thread that has slept anyway.
void ask_for_short_slices() {
    struct { // The kernel's sched_attr, which only recent C libraries declare.
        std::uint32_t size, policy;
        std::uint64_t flags;
        std::int32_t nice;
        std::uint32_t priority;
        std::uint64_t runtime, deadline, period;
    } attributes{};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0)
        return;
    attributes.runtime = 100 * microsecond;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

void* run(void* /*unused*/) try {
    is_progress_thread = true;
    ask_for_short_slices();
    prctl(PR_SET_TIMERSLACK, 10 * microsecond, 0L, 0L, 0L);
    Sleep sleep;
    bool must_serve = false;
    Nanoseconds pause = 0; // Grows while it finds the program inside MPI.
    while (!must_stop) {
        sleep.descriptors.add(socket_descriptor);
        sleep.descriptors.add(timer_descriptor);
        sleep.descriptors.sleep(std::min(sleep.timeout, longest_sleep_for_periodic_work()));
        const int request = sleep.descriptors.events_of(socket_descriptor);
        const int alarm = sleep.descriptors.events_of(timer_descriptor);
        if (must_stop || ((request | alarm) & POLLNVAL) != 0) // The program has closed what is not its own.
            return nullptr;
        if (std::uint64_t expirations = 0; alarm != 0 && read(timer_descriptor, &expirations, sizeof expirations) > 0)
            must_serve |= Alarm::is_strict();
        must_serve |= request != 0 || (sleep.listens && doorbell().is_forwarded);

        if (must_serve && own_activity->waiters.get() > 0) {
            must_serve = false;
            doorbell().progress_thread.arm();
        }
        const bool is_away = !Alarm::program_keeps_polling() || must_serve;
        if (const std::optional<Sleep> next = is_away ? try_to_serve() : std::nullopt) {
            sleep = *next;
            must_serve = false;
            pause = 0;
        } else {
            pause = std::min(std::max(4 * pause, shortest_pause), Alarm::long_delay());
            sleep = {.timeout = is_away ? pause : Alarm::long_delay()};
        }
        if (request != 0) // Only now, since the peer is waiting.
            doorbell().progress_thread.acknowledge();
    }
    return nullptr;
} catch (const std::exception&) {
    abort_job_over_exception();
}

/// Also runs at exit, before libfabric is unloaded.
void stop() {
    if (!thread || is_progress_thread)
        return;
    must_stop = true;
    const itimerspec at_once{.it_interval{}, .it_value = to_timespec(1)};
    timerfd_settime(timer_descriptor, 0, &at_once, nullptr);
    join_within_a_second(*std::exchange(thread, std::nullopt));
}

void before_fork() {
    if (is_progress_thread)
        return;
    ++forks_waiting;
    serving.lock();
    --forks_waiting;
}

void after_fork() {
    if (!is_progress_thread)
        serving.unlock();
}

void after_fork_in_child() {
    after_fork();
    thread.reset();
    Alarm::close(); // The timer is the parent's too.
}

} // namespace

ProgressThread::ProgressThread() {
    assert(!thread);
    [[maybe_unused]] static const int once = pthread_atfork(before_fork, after_fork, after_fork_in_child);
    Descriptor socket = doorbell().progress_thread.open();
    Descriptor timer = Alarm::open();
    socket_descriptor = socket.get();
    timer_descriptor = timer.get();
    must_stop = false;
    try {
        thread = start_thread("the progress thread", run);
    } catch (...) {
        Alarm::close();
        throw;
    }
    socket.release();
    timer.release();
    std::atexit(stop);
    doorbell().progress_thread.arm();
}

ProgressThread::~ProgressThread() {
    stop();
    Alarm::close();
    close(socket_descriptor);
    close(timer_descriptor);
}

void ProgressThread::set_enabled(bool enabled) {
    is_enabled = enabled;
    if (enabled)
        Alarm::set_for_work();
}

bool ProgressThread::is_current() {
    return is_progress_thread;
}

void ProgressThread::stop_listening() {
    is_listening_ = false;
    doorbell().is_forwarded = false;
    disarm_event_sources();
    Alarm::set_for_work();
}

} // namespace cohort
