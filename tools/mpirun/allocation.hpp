/// The hosts that a batch system has given to the job, as its environment variables describe them.
///
/// An mpirun that a rank starts sees no allocation, and so stays on that rank's host: the outer job occupies the
/// others.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

bool is_in_slurm_allocation();

/// A slot for each task. Empty outside an allocation of Slurm's.
std::vector<Host> hosts_from_slurm();

/// Those from PBS, LSF or Grid Engine. Empty outside their allocations, and inside one of Slurm's, which imitates PBS.
std::vector<Host> hosts_from_other_batch_system();

/// The numbers of Slurm's "4(x2),8", which are 4, 4 and 8.
std::vector<int> expand_slurm_counts(std::string_view list);

} // namespace cohort::tools
