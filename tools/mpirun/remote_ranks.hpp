/// Runs a job on several hosts: another launcher starts an agent for each rank, and the agents connect to mpirun.
#pragma once

#include "mpirun/agent_protocol.hpp"
#include "mpirun/job.hpp"

#include <functional>

namespace cohort::tools {

/// How to have PRRTE or Slurm start the agents.
struct Handover {
    std::vector<std::string> command;
    Environment environment; ///< The launcher's, besides mpirun's own.
    AgentSettings settings;  ///< Those that depend on the launcher.
};

/// Returns the job's status. `translate` gets the job with agents for its programs, whose contact is then in this
/// process's environment.
int run_remotely(const Job& job, const std::function<Handover(const Job&)>& translate);

} // namespace cohort::tools
