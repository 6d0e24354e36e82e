/// Runs a job on this machine: the ranks are mpirun's children, and clients of its own PMIx server.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_locally(Job job);

} // namespace cohort::tools
