/// Whether the progress thread could run without taking a processor from the program.
#pragma once

#include "base/clock.hpp"

namespace cohort {

/// Whether this process has lately left part of its share of the host's processors unused: it sleeps, waits for files,
/// or has more processors than threads. `time` is the present.
bool has_idle_processor(Nanoseconds time);

} // namespace cohort
