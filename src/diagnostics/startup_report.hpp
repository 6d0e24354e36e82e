/// What COHORT_STARTUP_REPORT prints.
#pragma once

namespace cohort {

/// Call this once the transports have started.
void print_startup_report();

} // namespace cohort
