/// The collectives. Each chooses an algorithm from what all members know alike: the team and the number of bytes.
#pragma once

#include "coll/team.hpp"

namespace cohort::coll {

Task barrier(Team team);

Task bcast(Team team, Buffer data, int root);

/// `all` holds one equal block for each member, and this member's is in its place already.
Task allgather(Team team, Buffer all);

} // namespace cohort::coll
