/// Chooses the launcher for a job that spans hosts: Slurm's srun or PRRTE's prterun.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Whether the job names another host, or names none inside a Slurm allocation that is not just this machine.
bool spans_hosts(const Job& job);

/// For a job on this machine whose options give no number of ranks: takes that of its Slurm allocation, as srun would.
void take_size_from_allocation(Job& job);

/// Returns the job's status. Says what to install if there is no such launcher.
int run_with_external_launcher(Job job);

} // namespace cohort::tools
