/// Hands a job to Slurm's srun, in its own options.
#pragma once

#include "mpirun/remote_ranks.hpp"

namespace cohort::tools {

/// The option that srun has no words for, if there is one.
std::optional<std::string_view> beyond_srun(const Job& job);

/// Returns the job's status.
int run_under_srun(const std::string& srun, Job job);

} // namespace cohort::tools
