/// The mappings and bindings that srun cannot express, which mpirun works out on the nodes themselves.
///
/// srun cannot bind to a cache, and its steps ignore --ntasks-per-socket and --ntasks-per-core.
#pragma once

#include "common/machine.hpp"
#include "mpirun/agent_protocol.hpp"
#include "mpirun/job.hpp"

namespace cohort::tools {

/// The allocation's nodes, in order, each with as many slots as a ppr mapping puts there. It runs a step to ask them.
/// Empty if they do not answer.
std::vector<Host> count_slots_of_nodes(const std::string& srun, const Mapping& mapping);

/// Each task of that step runs `mpirun --print-slots MAPPING`, where MAPPING is a value of --map-by.
inline constexpr std::string_view slots_option = "--print-slots";
void print_slots(std::string_view map_by);

/// The CPUs for this task of a step, if the settings ask its agent to bind it.
CpuSet bind_in_step(const AgentSettings& settings, int rank);

} // namespace cohort::tools
