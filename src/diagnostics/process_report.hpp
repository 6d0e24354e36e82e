/// What a process prints about itself when a setting asks for it. The engine must have started.
#pragma once

namespace cohort {

/// For COHORT_STARTUP_REPORT.
void print_startup_report();

/// For COHORT_TUNE_PRINT_COUNTERS.
void print_counters();

} // namespace cohort
