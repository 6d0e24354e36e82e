/// Runs a job on this machine, from the first process to the last line of output.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_here(Job job);

} // namespace cohort::tools
