/// Work that is due a few times a second, whether the program waits, polls or computes: looking after other jobs.
///
/// Unlike a progress source it costs a poll nothing, and leaves the fast path open.
#pragma once

#include "base/clock.hpp"

namespace cohort {

/// `work` runs with the lock, outside any poll. Null for none.
void set_periodic_work(void (*work)());

void run_periodic_work_if_due();

/// How long a thread may sleep for its sake. Needs no lock.
Nanoseconds longest_sleep_for_periodic_work();

} // namespace cohort
