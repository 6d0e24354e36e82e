/// Finds deadlocks across hosts, on a copy of the agents' wait-state tables.
///
/// Every rank counts as using the network, so only a job in which all ranks are stuck or gone is deadlocked. Samples
/// come in rounds, in no order within one. The detector needs each count of idle polls to be read after every rank's
/// wait has begun, which here holds only for the next round. So it must find the same deadlock twice in a row.
#pragma once

#include "ipc/segment.hpp"
#include "mpirun/deadlock.hpp"

#include <string>
#include <string_view>

namespace cohort::tools {

/// What the mirror needs of a rank's wait state, as text.
std::string sample_of(WaitState& state);

/// Whether that rank was in a wait that only another rank could end.
bool shows_conclusive_wait(std::string_view sample);

class WaitStateMirror {
public:
    explicit WaitStateMirror(int size) : exited_(size) {}

    void update(int rank, std::string_view sample, bool has_exited);

    /// Call it after each round of samples from all ranks, and before the next begins. Returns the deadlocked ranks.
    std::set<int> find_deadlock();

private:
    std::vector<bool> exited_;
    ipc::Segment memory_ = ipc::Segment::create(WaitStateTable::bytes_for(static_cast<int>(exited_.size())));
    WaitStateTable& wait_states_ = *reinterpret_cast<WaitStateTable*>(memory_.data());
    DeadlockDetector detector_{wait_states_, static_cast<int>(exited_.size())};
    std::set<int> suspects_;
};

} // namespace cohort::tools
