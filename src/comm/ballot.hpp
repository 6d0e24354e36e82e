/// The value of an agreement (comm/consensus.hpp): one member's contribution, or those of several combined.
///
/// Combining is commutative, associative and idempotent, since after a failure a contribution may arrive twice.
#pragma once

#include "p2p/context.hpp"

#include <array>
#include <optional>
#include <vector>

namespace cohort {

struct Ballot {
    /// Consecutive ranks that have chosen the same id for a new communicator. Mostly that is all of them.
    struct ContextRun {
        int first;
        int end;
        ContextId id;
        bool operator==(const ContextRun&) const = default;
    };

    void combine(const Ballot& other);
    /// Nothing if that rank has given none.
    std::optional<ContextId> context_of(int rank) const;
    bool operator==(const Ballot&) const = default;

    std::array<int, 2> flags{-1, -1}; ///< The AND of each group's.
    std::uint64_t oldest_open = 0;    ///< The first agreement that any contributor had yet to decide.
    // Ranks, in ascending order.
    std::vector<int> failed;       ///< Known to any contributor.
    std::vector<int> acknowledged; ///< By all of them.
    std::vector<ContextRun> contexts;
};

} // namespace cohort
