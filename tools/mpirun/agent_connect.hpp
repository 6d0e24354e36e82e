/// Connects an agent to mpirun, at whichever of that host's addresses can be reached.
#pragma once

#include "mpirun/agent_protocol.hpp"

namespace cohort::tools {

/// A connection for each channel that the rank needs. Empty if any fails; mpirun has then received no Hello.
std::map<int, Connection> connect_to_mpirun(const Contact& contact, int rank);

} // namespace cohort::tools
