/// Settles a job's hosts, from its options and its allocation, before anything is started.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Afterwards a program has hosts unless it runs here or Slurm places it. If the job has seats, there is one for each
/// rank, with the name of a host of its program.
void settle_hosts(Job& job);

/// Whether a rank file has given any rank its CPUs.
bool seats_have_cpus(const Job& job);

/// The host of each of a program's ranks, by its mapping and ranking. Hosts that are full are filled round again.
std::vector<Seat> seats_by_mapping(const Program& program, const Mapping& mapping);

} // namespace cohort::tools
