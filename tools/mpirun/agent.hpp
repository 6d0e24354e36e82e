/// mpirun's agent: what PRRTE or Slurm starts in place of each rank, and which starts that rank as its child.
///
/// Those launchers tear lines, buffer output without limit, kill ranks that they were only asked to signal, and judge
/// an exit by rules of their own. With an agent they only place the ranks and serve PMIx. The agent connects the rank's
/// streams to mpirun, reports what the rank does and obeys mpirun's orders. It exits with 0 whatever the rank did, so
/// that the launcher ends nothing by itself while mpirun is within reach.
#pragma once

#include "mpirun/job.hpp"

#include <span>

namespace cohort::tools {

inline constexpr std::string_view agent_option = "--as-agent";

/// What a launcher must start for each rank of `program`.
Program behind_agent(Program program);

/// The work of mpirun with that option.
int act_as_agent(std::span<const std::string> command);

} // namespace cohort::tools
