/// What the ranks of a profiled job do together, as they start and as they finalize. Both are collective.
#pragma once

#include "comm/communicator.hpp"
#include "control/profile_record.hpp"

namespace cohort::analysis {

/// In a job on several hosts that keeps a trace, gives the first rank of each host a reading of rank 0's clock.
void compare_clocks(Communicator& world, profile::ClockSample& sample);

/// Rank 0 hands every rank's snapshot to an mpirun of its own, which reports on them. A failure is only a warning.
void report_without_mpirun(Communicator& world, std::string snapshot);

} // namespace cohort::analysis
