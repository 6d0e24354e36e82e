/// Hands a job to PRRTE's prterun, in its own options.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_under_prterun(const std::string& prterun, const Job& job);

} // namespace cohort::tools
