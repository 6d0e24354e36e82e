/// Helpers for translating a job into prterun's or srun's options.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

using Words = std::vector<std::string>;

inline void add(Words& command, std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
}

inline bool maps_within_host(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->type != HWLOC_OBJ_MACHINE;
}

} // namespace cohort::tools
