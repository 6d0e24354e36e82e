/// The bindings that PRRTE or srun cannot express, which each agent works out on its own host.
#pragma once

#include "common/machine.hpp"
#include "mpirun/agent_protocol.hpp"

namespace cohort::tools {

/// Whether the job's binding is beyond both launchers.
bool needs_agents_to_bind(const Job& job);

/// The CPUs for an agent's rank, or null if the agent leaves them as they are. Prints the reports that are asked for.
CpuSet bind_in_agent(const AgentSettings& settings, const std::string& program);

} // namespace cohort::tools
