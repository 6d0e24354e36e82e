/// Spawning: an mpirun runs the children as a job of their own, and their MPI_Init connects to a port of the root's.
#pragma once

#include "comm/connect.hpp"
#include "control/spawn.hpp"

namespace cohort {

/// Starts the programs, and returns when they have come to MPI_Init. Otherwise it throws, and they are killed.
/// A `timeout` of 0 is no limit.
std::unique_ptr<Bridge> bridge_to_children(std::vector<SpawnedProgram> programs, Nanoseconds timeout);

/// The children's side. Null unless this job has been spawned.
Ref<Communicator> connect_to_parents(Communicator& world);

} // namespace cohort
