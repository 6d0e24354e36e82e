/// The monotonic clock, in plain nanoseconds.
#pragma once

#include <cstdint>
#include <ctime>

namespace cohort {

using Nanoseconds = std::int64_t;

constexpr Nanoseconds microsecond = 1000;
constexpr Nanoseconds millisecond = 1000 * microsecond;
constexpr Nanoseconds second = 1000 * millisecond;
constexpr Nanoseconds forever = INT64_MAX;

inline Nanoseconds now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * second + time.tv_nsec;
}

inline timespec to_timespec(Nanoseconds duration) {
    return {.tv_sec = duration / second, .tv_nsec = duration % second};
}

} // namespace cohort
