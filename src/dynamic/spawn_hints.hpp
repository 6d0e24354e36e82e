/// The info keys of MPI_Comm_spawn.
#pragma once

#include "control/spawn.hpp"
#include "objects/info.hpp"

namespace cohort {

/// The largest number up to `most` in a list such as "2:10:2,7". Throws if the list is malformed, or has none.
int largest_in_soft_list(std::string_view list, int most);

/// `info` may be null. The result may have no ranks.
SpawnedProgram program_to_spawn(Fields command, int maxprocs, const Info* info);

} // namespace cohort
