/// MPI_Comm_disconnect.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

/// Waits for what this process has left pending on `comm`, and then for all the others to have done so. Another job
/// that has finalized or ended is not waited for: in other MPIs, finalizing disconnects.
void disconnect(Communicator& comm);

} // namespace cohort
