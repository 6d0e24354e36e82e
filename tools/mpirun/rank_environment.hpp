/// The variables that mpirun gives a rank or keeps from it, whichever launcher starts it. PMIx's are not among them.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Where a rank stands in its job, and among the job's ranks on its host.
struct Position {
    std::optional<int> rank = {}; ///< Each is missing where it is not known.
    std::optional<int> size = {};
    std::optional<int> local_rank = {};
    std::optional<int> local_size = {};
};

/// What tells a script its position, under the names of Cohort and of other MPIs.
Environment variables_of(const Position& position);

/// Shell commands that export as much of that as a rank without an agent can know. `size` may be 0.
std::string export_position(int size);

/// Removes from this process's environment what describes the position of a rank that has started this mpirun, and
/// adds the job's settings for PRRTE. Puts the audit library into each program's LD_AUDIT, or takes it out.
void prepare_environment(Job& job);

/// This process's variables that the program's options keep from its ranks.
std::vector<std::string> withheld_variables(const Program& program);

} // namespace cohort::tools
