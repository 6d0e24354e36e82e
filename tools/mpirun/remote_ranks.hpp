/// Runs a job on several hosts: another launcher starts an agent for each rank, and the agents connect to mpirun.
#pragma once

#include "mpirun/agent_protocol.hpp"
#include "mpirun/job.hpp"

#include <functional>

namespace cohort::tools {

/// How to have PRRTE or Slurm start the agents.
struct LauncherCommand {
    std::vector<std::string> command;
    Environment environment; ///< Added to mpirun's own, for the launcher.
    AgentSettings settings;  ///< The agents' settings that depend on the launcher.
    bool agents_bind = false;
    /// Whether the launcher tells an agent only its rank. Ranks then start once all agents have named their hosts.
    bool needs_roll_call = false;
};

/// Returns the job's status. `translate` is given the job with each program wrapped in an agent. By then the agents'
/// Contact is in this process's environment.
int run_remotely(const Job& job, const std::function<LauncherCommand(const Job&)>& translate);

} // namespace cohort::tools
