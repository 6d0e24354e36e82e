/// `mpirun --as-spawned`: takes its job from a request of MPI_Comm_spawn (control/spawn.hpp), not from a command line.
#pragma once

#include "mpirun/job.hpp"

#include <span>

namespace cohort::tools {

/// What the spawning job's mpirun adds to the request. A process that has no such mpirun gives only the label.
struct SpawnContext {
    std::vector<std::string> command(const std::string& mpirun) const;

    std::string label;
    std::vector<Host> hosts; ///< For the programs that name none.
    std::vector<Host> spare_hosts;
    OutputStyle style = {};
    std::string output_pattern; ///< Only for files of one rank.
    std::string error_pattern;
    bool keeps_own_mpi = false;
};

/// `words` follow the option. Returns the job's status, which is 0 if it has never come to be connected to its parent.
int run_spawned_job(std::span<const std::string> words, int (*run)(Job job));

} // namespace cohort::tools
