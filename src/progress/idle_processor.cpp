#include "progress/idle_processor.hpp"

#include "progress/sleep.hpp"

#include <algorithm>
#include <utility>

#include <sched.h>

namespace cohort {
namespace {

/// Each measurement costs two system calls.
constexpr Nanoseconds shortest_period = 500 * microsecond;
/// Of one processor. Interrupts and a hypervisor take some that the process could not have had.
constexpr double least_idle_part = 0.2;

Nanoseconds period_start = 0;
Nanoseconds used_at_period_start = 0;
bool was_idle = false;

Nanoseconds processor_time_used() {
    timespec time{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
    return time.tv_sec * second + time.tv_nsec;
}

double own_processors() {
    cpu_set_t allowed;
    const int bound_to = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return std::min<double>(bound_to, wait_environment.processors_per_rank);
}

} // namespace

bool has_idle_processor(Nanoseconds time) {
    if (wait_environment.is_oversubscribed || time - period_start < shortest_period)
        return was_idle;
    const bool is_first = period_start == 0;
    const auto period = static_cast<double>(time - std::exchange(period_start, time));
    const Nanoseconds used = processor_time_used();
    const double load = static_cast<double>(used - std::exchange(used_at_period_start, used)) / period;
    was_idle = own_processors() - (is_first ? 1 : load) >= least_idle_part;
    return was_idle;
}

} // namespace cohort
