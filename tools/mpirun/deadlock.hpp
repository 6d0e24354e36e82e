/// Detects deadlock from the wait-for graph in the wait-state table (control/wait_state.hpp).
///
/// It compares two samples of the table. A rank is stuck if it was in the same idle wait at both, and a poll in between
/// found nothing. Whatever a stuck rank sent, it sent before the first sample, so its receiver would have seen it; the
/// same goes for a rank that had exited by then. So a stuck rank is deadlocked unless its wait-for edges lead, directly
/// or through other ranks, to one that is still running.
///
/// A poll cannot see packets in flight inside libfabric. Where that is in use, a rank is not stuck while another has
/// counted more packets to it than it has received. If a rank has too many peers to list, all ranks must be stuck or
/// have exited, so that their packet balances stand still, and those must add up to zero.
///
/// A rank is stalled if it would be deadlocked but for threads outside MPI, its own or those of the ranks that it waits
/// for, and those threads have been quiet for many samples.
#pragma once

#include "control/wait_state.hpp"

#include <map>
#include <memory>
#include <set>
#include <vector>

namespace cohort::tools {

/// A consistent copy of what a rank waits for, or null if it is not in a long wait.
std::unique_ptr<WaitReport> read_report(const WaitState& state);

class DeadlockDetector {
public:
    /// Longer than a thread usually waits for a file, a device or a child process, and shorter than a user's patience.
    static constexpr int samples_to_stall = 20;

    DeadlockDetector(WaitStateTable& wait_states, int size) : wait_states_(wait_states), observations_(size) {}

    /// Returns the ranks that are deadlocked. Each call takes one sample. `exited` is indexed by rank.
    std::set<int> find_deadlock(const std::vector<bool>& exited);
    /// As of the latest sample.
    std::set<int> stalled_ranks() const;

private:
    struct Observation {
        bool exited = false;
        std::uint64_t version = 0;
        std::uint64_t idle_polls = 0;
        std::uint32_t thread_activity = 0;
    };
    using Reports = std::map<int, std::unique_ptr<WaitReport>>;

    std::unique_ptr<WaitReport> report_if_stuck(int rank) const;
    void drop_ranks_with_packets_coming(Reports& stuck, bool is_balanced) const;
    void drop_ranks_that_can_go_on(Reports& stuck) const;
    void observe(const std::vector<bool>& exited);

    WaitStateTable& wait_states_;
    std::vector<Observation> observations_; ///< From the previous sample.
    std::map<int, int> quiet_samples_;      ///< For how many samples in a row each rank has looked stalled.
};

} // namespace cohort::tools
