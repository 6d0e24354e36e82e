/// MPIX_Comm_agree and MPIX_Comm_shrink. Each is one agreement (comm/consensus.hpp), which `completion` counts.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

/// `flag` gets the result, and must stay until then.
void start_agreement(Communicator& comm, int& flag, Completion& completion);

/// The result has its members once that has completed without an error.
Ref<Communicator> start_shrinking(Communicator& comm, Completion& completion);

} // namespace cohort
