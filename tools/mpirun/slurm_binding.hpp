/// The mappings that srun cannot express, for which mpirun asks the nodes themselves.
///
/// srun's steps ignore --ntasks-per-socket and --ntasks-per-core.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// The allocation's nodes, in order, each with as many slots as a ppr mapping puts there. It runs a step to ask them.
/// Empty if they do not answer.
std::vector<Host> count_slots_of_nodes(const std::string& srun, const Mapping& mapping);

/// Each task of that step runs `mpirun --print-slots MAPPING`, where MAPPING is a value of --map-by.
inline constexpr std::string_view slots_option = "--print-slots";
void print_slots(std::string_view map_by);

} // namespace cohort::tools
