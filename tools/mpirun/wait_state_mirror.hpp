/// Finds deadlocks across hosts, on a copy of the agents' wait-state tables.
///
/// Every rank counts as using the network. Samples come in rounds, in no order within one. The detector needs each
/// count of idle polls to be read after every rank's wait has begun, which here holds only for the next round. So it
/// must find the same deadlock twice in a row, and a context counts as retired only from the round after it showed so.
#pragma once

#include "ipc/segment.hpp"
#include "mpirun/agent_reports.hpp"
#include "mpirun/deadlock.hpp"

namespace cohort::tools {

class WaitStateMirror {
public:
    explicit WaitStateMirror(int size) : exited_(size), retired_(size), retired_earlier_(size) {}

    void update(int rank, const Sample& sample, bool has_exited);

    /// Call it after each round of samples from all ranks, and before the next begins. Returns the deadlocked ranks.
    std::set<int> find_deadlock();
    std::set<int> stalled_ranks() const { return detector_.stalled_ranks(); }

    /// Whether the latest round had a rank in a wait that only another rank, or another thread, could end.
    bool shows_a_wait() const;

private:
    std::vector<bool> exited_;
    std::vector<RetiredGenerations> retired_;
    std::vector<RetiredGenerations> retired_earlier_; ///< As of the previous round.
    ipc::Segment memory_ = ipc::Segment::create(WaitStateTable::bytes_for(static_cast<int>(exited_.size())));
    WaitStateTable& wait_states_ = *reinterpret_cast<WaitStateTable*>(memory_.data());
    DeadlockDetector detector_{wait_states_, static_cast<int>(exited_.size())};
    std::set<int> suspects_;
};

} // namespace cohort::tools
