/// Hands a job to Slurm's srun, in its own options.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// The option that srun has no words for, if there is one.
std::optional<std::string_view> beyond_srun(const Job& job);

[[noreturn]] void become_srun(const std::string& srun, const Job& job);

} // namespace cohort::tools
