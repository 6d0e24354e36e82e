/// The blocking barrier and short allreduce on flags in shared memory (coll/combining_tree.hpp).
///
/// A communicator sets its flags up only after a number of such calls, so that a new one costs no more. The result has
/// the same bits either way. The flags serve the step within each host of a larger job too.
#pragma once

#include "coll/algorithms.hpp"

namespace cohort::coll {

/// The same for all members. A few ranks that have processors of their own are as quick with messages.
inline bool may_use_flags(const Team& team) {
    return team.size() > (team.is_oversubscribed() ? 2 : 4) && team.mode() == CallMode::blocking;
}

/// A barrier if `op` is null. Uses messages while there are no flags, and for what does not fit them.
Task allreduce_on_flags(Team team, Buffer input, Buffer result, const Op* op);

} // namespace cohort::coll
