/// Whether the progress thread could run without taking a processor from the program: because that has lately slept
/// between its calls, or has more processors than busy threads.
#pragma once

#include "base/clock.hpp"

namespace cohort {

/// For the program's threads. It measures only now and then. `time` is the present.
void measure_load(Nanoseconds time);

/// Time that the progress thread has run for does not count as load.
void discount_load(Nanoseconds duration);

/// What the last measurement has shown, if that is recent.
bool has_idle_processor(Nanoseconds time);

} // namespace cohort
