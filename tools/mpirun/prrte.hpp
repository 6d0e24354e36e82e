/// Runs a job under PRRTE, by translating mpirun's options into prterun's.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_under_prterun(const std::string& prterun, const Job& job);

} // namespace cohort::tools
