/// Finds deadlocks across hosts, on a copy of what the agents' boards say.
///
/// Every rank counts as using the network, so only a job in which all ranks are stuck or gone is deadlocked. Samples
/// come in rounds, in no order within one. The detector needs each count of looks to be read after every rank's wait
/// has begun, which here holds only for the next round. So it must find the same deadlock twice in a row.
#pragma once

#include "mpirun/deadlock.hpp"
#include "transport/shm/memory.hpp"

#include <string>
#include <string_view>

namespace cohort::tools {

/// What the mirror needs of a rank's notice, as text.
std::string sample_of(Notice& notice);

/// Whether that rank was in a wait that only another rank could end.
bool shows_conclusive_wait(std::string_view sample);

class BoardMirror {
public:
    explicit BoardMirror(int size) : exited_(size) {}

    void update(int rank, std::string_view sample, bool has_exited);

    /// Call it after each round of samples from all ranks, and before the next begins. Returns the deadlocked ranks.
    std::set<int> visit();

private:
    std::vector<bool> exited_;
    shm::Memory memory_ = shm::Memory::create(Board::bytes_for(static_cast<int>(exited_.size())));
    Board& board_ = *reinterpret_cast<Board*>(memory_.data());
    DeadlockDetector detector_{board_, static_cast<int>(exited_.size())};
    std::set<int> suspects_;
};

} // namespace cohort::tools
