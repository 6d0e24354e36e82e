/// Which CPUs each rank gets, and the --map-by and --bind-to options that choose them.
#pragma once

#include "common/machine.hpp"
#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

void parse_map_by(std::string_view text, Mapping& mapping);
void parse_bind_to(std::string_view text, Mapping& mapping);
/// What `parse_map_by` and PRRTE read as this mapping within a host.
std::string map_by_text(const Mapping& mapping);

/// The number of ranks when neither -n nor slots give one: what the mapping has room for, by default one for each core.
int default_job_size(const Machine& machine, const Mapping& mapping, int usable_cpus);

/// Each rank's CPUs, or nothing if the ranks stay unbound. Unless the mapping says otherwise, ranks that fit
/// `usable_cpus` get disjoint sets of equal size, aligned with the topology where possible.
std::vector<CpuSet> place_ranks(const Machine& machine, const Mapping& mapping, int ranks, int usable_cpus);

/// Whether any CPU is in more than one of the sets.
bool overlap(std::span<const CpuSet> shares);

} // namespace cohort::tools
