/// Runs a job under Slurm, by translating mpirun's options into srun's.
#pragma once

#include "mpirun/remote_ranks.hpp"

namespace cohort::tools {

/// The job's option that has no equivalent in srun, if there is one.
std::optional<std::string_view> unsupported_by_srun(const Job& job);

/// Returns the job's status.
int run_under_srun(const std::string& srun, Job job);

} // namespace cohort::tools
