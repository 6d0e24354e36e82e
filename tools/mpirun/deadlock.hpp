/// Finds the ranks that can never go on, from what they say on the board (session/board.hpp).
///
/// It takes two visits. A rank is stuck if it was in the same idle wait at both, and has looked at its inbox in vain in
/// between. Whatever a stuck rank sent, it sent before the first visit, so its receiver would have seen it; and the
/// same goes for a rank that had exited by then. So only a rank that is neither can release anybody, directly or in
/// turn.
///
/// No look shows what is inside libfabric. Where that is in use, all ranks must be stuck or gone, so that their counts
/// of packets stand still, and those must add up to nothing in flight.
#pragma once

#include "session/board.hpp"

#include <memory>
#include <set>
#include <vector>

namespace cohort::tools {

/// A consistent copy of what a rank waits for, or null if it is not in a long wait.
std::unique_ptr<WaitReport> read_report(const Notice& notice);

class DeadlockDetector {
public:
    DeadlockDetector(Board& board, int size) : board_(board), sightings_(size) {}

    /// Returns the ranks that are deadlocked. `exited` says it of each rank.
    std::set<int> visit(const std::vector<bool>& exited);

private:
    struct Sighting {
        bool exited = false;
        std::uint64_t episode = 0;
        std::uint64_t looks = 0;
    };

    std::unique_ptr<WaitReport> report_if_stuck(int rank) const;
    void note_sightings(const std::vector<bool>& exited);

    Board& board_;
    std::vector<Sighting> sightings_; ///< At the previous visit.
};

} // namespace cohort::tools
