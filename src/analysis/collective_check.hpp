/// Checks that the members of a communicator make the same collective call, before that call runs.
///
/// Each member compares its call with that of the rank before it, so all agree if no two neighbours differ. Where each
/// pair has an amount of its own, the two compare that. A blocking call then goes through a barrier, as the standard
/// allows, so that no rank acts on a call that is wrong.
#pragma once

#include "analysis/type_signature.hpp"
#include "comm/communicator.hpp"

namespace cohort::analysis {

struct CollectiveCall {
    /// What all members must give alike. What a member leaves empty or unknown agrees with anything.
    struct Common {
        CallPlace place;
        Count root = 0;
        FixedText<48> op;
        TypeSignature data;
    };

    /// What this member sends to, or receives from, one rank.
    struct Block {
        int rank;
        TypeSignature data;
    };

    Common common;
    // A member must have an outgoing block for each incoming one of another's, if their common parts agree.
    std::vector<Block> outgoing;
    std::vector<Block> incoming;
};

/// A nonblocking call is checked in the background.
void check_collective(Communicator& comm, CollectiveCall call, CallMode mode);

} // namespace cohort::analysis
