/// Which CPUs each rank gets.
#pragma once

#include "common/machine.hpp"
#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

/// Restricts the machine to the mapping's --cpu-set, which the functions below expect to have been done.
void confine_to_cpu_set(Machine& machine, const Mapping& mapping);

/// The number of ranks when neither -n nor slots give one: what the mapping has room for, by default one for each core.
int default_job_size(const Machine& machine, const Mapping& mapping, int usable_cpus);

/// Each rank's CPUs, or nothing if the ranks stay unbound. Unless the mapping says otherwise, ranks that fit
/// `usable_cpus` get disjoint sets of equal size, aligned with the topology where possible.
std::vector<CpuSet> place_ranks(const Machine& machine, const Mapping& mapping, int ranks, int usable_cpus);

/// Prints a rank's line of --display-map.
void report_place(int rank, const std::string& program, hwloc_const_cpuset_t cpus);

/// Whether any CPU is in more than one of the sets.
bool overlap(std::span<const CpuSet> shares);

} // namespace cohort::tools
