/// Hands a job that spans hosts to Slurm's srun or PRRTE's prterun, in that launcher's own options.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Whether the job names another host, or names none inside a Slurm allocation of several nodes.
bool spans_hosts(const Job& job);

/// Replaces this process with the other launcher, or says what to install.
[[noreturn]] void hand_over(Job job);

} // namespace cohort::tools
