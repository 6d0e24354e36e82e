/// The blocking barrier and short allreduce on flags in shared memory (coll/combining_tree.hpp).
///
/// A communicator sets its flags up only after a number of such calls, so that a new one costs no more. The result has
/// the same bits either way. The flags serve the step within each host of a larger job too.
#pragma once

#include "coll/algorithms.hpp"
#include "coll/combining_tree.hpp"

namespace cohort::coll {

/// The same for all members. A few ranks that have processors of their own are as quick with messages.
inline bool may_use_flags(const Team& team) {
    return team.size() > (team.is_oversubscribed() ? 2 : 4) && team.mode() == CallMode::blocking;
}

/// Any rank may apply the operation to others' operands, so it must not be the program's own.
inline bool fits_flags(const Buffer& input, const Op& op) {
    const Count bytes = input.plain_bytes();
    return op.is_predefined() && 0 < bytes && bytes <= std::min(CombiningTree::most_bytes, tunables.coll_short_bytes);
}

/// A barrier if `op` is null. Uses messages while there are no flags.
Task allreduce_on_flags(Team team, Buffer input, Buffer result, const Op* op);

} // namespace cohort::coll
