#include "progress/sleep.hpp"

#include "base/lock.hpp"
#include "ipc/doorbell.hpp"
#include "progress/periodic.hpp"
#include "progress/progress.hpp"
#include "progress/source.hpp"
#include "registry/counters.hpp"
#include "registry/events.hpp"

#include <algorithm>

namespace cohort {
namespace {

bool descriptors_are_watched = false;

void sleep_on_doorbell(std::uint32_t rings, Nanoseconds timeout) {
    ipc::PollSet descriptors;
    if (!descriptors_are_watched)
        for (EventSource& source : EventSource::all())
            timeout = std::min(timeout, source.prepare_to_sleep(descriptors));
    const bool watches = !descriptors.empty();

    descriptors_are_watched |= watches;
    ++counters.sleeps;
    raise_event(EventKind::sleep_begin);
    const Nanoseconds start = now();
    ++sleeping_threads;
    {
        const Unlocked unlocked;
        if (watches)
            wait_environment.doorbell->watch(rings, timeout, descriptors);
        else
            wait_environment.doorbell->wait(rings, timeout);
    }
    --sleeping_threads;
    const Nanoseconds slept = now() - start;
    counters.sleep_time += slept;
    raise_event(EventKind::sleep_end, {slept});
    if (watches) {
        descriptors_are_watched = false;
        notify_threads(); // This thread may leave MPI now, and then another must take over the descriptors.
    }
}

} // namespace

void wake_sleeping_threads() {
    wait_environment.doorbell->ring();
}

bool arm_event_sources() {
    bool is_armed = true;
    for (EventSource& source : EventSource::all())
        is_armed &= source.arm();
    return is_armed;
}

void disarm_event_sources() {
    if (sleeping_threads == 0)
        for (EventSource& source : EventSource::all())
            source.disarm();
}

SleepResult sleep_unless(Condition over, Nanoseconds timeout) {
    using enum SleepResult;
    run_periodic_work_if_due();
    timeout = std::min(timeout, longest_sleep_for_periodic_work());
    const std::uint32_t rings = wait_environment.doorbell->rings_so_far();
    const bool is_armed = arm_event_sources();

    const SleepResult result = progress() ? work_found
                               : over()   ? wait_over
                               : is_armed ? slept
                                          : slept_with_event_coming;
    if (result == slept || result == slept_with_event_coming)
        sleep_on_doorbell(rings, is_armed ? timeout : 50 * microsecond);

    disarm_event_sources();
    return result;
}

} // namespace cohort
