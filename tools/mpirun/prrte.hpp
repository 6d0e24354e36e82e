/// Runs a job under PRRTE, by translating mpirun's options into prterun's.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_under_prterun(const std::string& prterun, const Job& job);

/// Ranks get the whole environment, as they do on one machine, except variables about this host or this launch.
bool is_forwarded(const std::string& name);

} // namespace cohort::tools
