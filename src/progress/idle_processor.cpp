#include "progress/idle_processor.hpp"

#include "progress/sleep.hpp"

#include <algorithm>
#include <utility>

#include <sched.h>
#include <sys/resource.h>

namespace cohort {
namespace {

/// Each measurement costs two system calls.
constexpr Nanoseconds shortest_period = 2 * millisecond;
constexpr Nanoseconds longest_validity = 100 * millisecond;

struct Usage {
    Nanoseconds time = 0;
    Nanoseconds processor_time = 0; ///< Of the process, less `discounted`.
    // Of the calling thread.
    long sleeps = 0;
    long preemptions = 0;
};

Usage last_usage;
Nanoseconds discounted = 0;
bool is_idle = false;

Usage usage_at(Nanoseconds time) {
    timespec used{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    rusage thread{};
    getrusage(RUSAGE_THREAD, &thread);
    return {time, used.tv_sec * second + used.tv_nsec - discounted, thread.ru_nvcsw, thread.ru_nivcsw};
}

/// Those that the progress thread inherits, or this rank's share if others may have the same.
double own_processors() {
    cpu_set_t allowed;
    const int bound_to = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min<double>(bound_to, wait_environment.processors_per_rank);
}

} // namespace

void measure_load(Nanoseconds time) {
    if (wait_environment.is_oversubscribed || time - last_usage.time < shortest_period)
        return;
    static const double processors = own_processors();
    const Usage before = std::exchange(last_usage, usage_at(time));
    if (before.time == 0)
        return;
    const double idle = processors - static_cast<double>(last_usage.processor_time - before.processor_time) /
                                         static_cast<double>(time - before.time);
    // Time that the progress thread, another process or a hypervisor has taken from the program looks idle too.
    const bool gave_way = last_usage.sleeps - before.sleeps > last_usage.preemptions - before.preemptions;
    is_idle = (processors >= 2 && idle > 0.8) || (gave_way && idle > 0.1);
}

void discount_load(Nanoseconds duration) {
    discounted += duration;
}

bool has_idle_processor(Nanoseconds time) {
    return is_idle && time - last_usage.time < longest_validity;
}

} // namespace cohort
