/// Work that is due a few times a second, whether the program waits, polls or computes.
///
/// Unlike a progress source it costs a poll nothing, and leaves the fast path open.
#pragma once

#include "base/clock.hpp"

#include <cstdint>

namespace cohort {

enum class PeriodicWork : std::uint8_t { other_jobs, failures };

/// `work` runs with the lock, outside any poll, and must not wait. Null for none.
void set_periodic_work(PeriodicWork kind, void (*work)(), Nanoseconds period = 250 * millisecond);

void run_periodic_work_if_due();

/// How long a thread may sleep for its sake. Needs no lock.
Nanoseconds longest_sleep_for_periodic_work();

} // namespace cohort
