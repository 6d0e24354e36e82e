/// Finds the ranks that can never go on, from what they say on the board (control/wait_state.hpp).
///
/// It takes two visits. A rank is stuck if it was in the same idle wait at both, and has looked at its inbox in vain in
/// between. Whatever a stuck rank sent, it sent before the first visit, so its receiver would have seen it; and the
/// same goes for a rank that had exited by then. So only a rank that is neither can release anybody, directly or in
/// turn.
///
/// No look shows what is inside libfabric. Where that is in use, all ranks must be stuck or gone, so that their counts
/// of packets stand still, and those must add up to nothing in flight.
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

    /// Returns the ranks that are deadlocked. `exited` says it of each rank.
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
    std::vector<Observation> observations_; ///< At the previous visit.
};

} // namespace cohort::tools
