/// Chooses the launcher for a job that spans hosts: Slurm's srun or PRRTE's prterun.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Whether the job names another host, or names none inside a Slurm allocation of several nodes.
bool spans_hosts(const Job& job);

/// Returns the job's status, unless this process becomes the other launcher. Says what to install if there is none.
int hand_over(Job job);

} // namespace cohort::tools
