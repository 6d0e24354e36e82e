/// Detects deadlock from the wait-for graph in the wait-state table (control/wait_state.hpp).
///
/// It compares two samples of the table. A rank is stuck if it was in the same idle wait at both, and a poll in between
/// found nothing. Whatever a stuck rank sent, it sent before the first sample, so its receiver would have seen it; the
/// same goes for a rank that had exited by then. So a stuck rank is deadlocked unless its wait-for edges lead, directly
/// or through other ranks, to one that is still running.
///
/// A poll cannot see packets in flight inside libfabric. Where that is in use, all ranks must be stuck or have exited,
/// so that their packet balances stand still, and those must add up to zero.
#pragma once

#include "control/wait_state.hpp"

#include <memory>
#include <set>
#include <vector>

namespace cohort::tools {

/// A consistent copy of what a rank waits for, or null if it is not in a long wait.
std::unique_ptr<WaitReport> read_report(const WaitState& state);

class DeadlockDetector {
public:
    DeadlockDetector(WaitStateTable& wait_states, int size) : wait_states_(wait_states), observations_(size) {}

    /// Returns the ranks that are deadlocked. Each call takes one sample. `exited` is indexed by rank.
    std::set<int> find_deadlock(const std::vector<bool>& exited);

private:
    struct Observation {
        bool exited = false;
        std::uint64_t version = 0;
        std::uint64_t idle_polls = 0;
    };

    std::unique_ptr<WaitReport> report_if_stuck(int rank) const;
    void observe(const std::vector<bool>& exited);

    WaitStateTable& wait_states_;
    std::vector<Observation> observations_; ///< From the previous sample.
};

} // namespace cohort::tools
