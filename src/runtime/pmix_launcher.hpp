/// The launchers that serve PMIx: Cohort's mpirun, PRRTE and Slurm.
#pragma once

#include "runtime/launcher.hpp"

namespace cohort {

/// Connects to the server that the environment names. `job` has what a process knows by itself.
std::unique_ptr<Launcher> join_pmix_server(Job job);

} // namespace cohort
