/// Connects an agent to mpirun, at whichever of that host's addresses can be reached.
#pragma once

#include "mpirun/agent_protocol.hpp"

namespace cohort::tools {

/// A connection for each channel that the rank needs. Empty if mpirun cannot be reached, which then has heard nothing.
std::map<int, Connection> dial_mpirun(const Contact& contact, int rank);

} // namespace cohort::tools
