/// mpirun's agent: what PRRTE or Slurm starts in place of each rank, and which starts that rank as its child.
///
/// Those launchers split output lines, buffer output without limit, kill ranks that they were only asked to signal, and
/// have their own rules for exit statuses. With an agent they only place the ranks and serve PMIx. The agent connects
/// the rank's streams to mpirun, reports the rank's events and runs mpirun's commands. It exits with 0 whatever the
/// rank did, so that the launcher does not end the job by itself while mpirun is reachable.
#pragma once

#include "mpirun/job.hpp"

#include <array>
#include <span>

namespace cohort::tools {

inline constexpr std::string_view agent_option = "--as-agent";

/// The values that the command line gives these variables are meant for the rank, and could break the agent.
inline constexpr std::array loader_variables{"LD_PRELOAD", "LD_LIBRARY_PATH", "LD_AUDIT"};

/// The command that a launcher must start for each rank: an agent that runs `program`, which is one of `job`'s.
Program wrap_in_agent(Program program, const Job& job);

/// The main function of `mpirun --as-agent COMMAND`.
int run_agent(std::span<const std::string> command);

} // namespace cohort::tools
