/// The collectives between the two groups of an intercommunicator.
///
/// Mostly each group works within itself, and only rank 0 talks to the other. A `root` is a rank of the remote group,
/// or MPI_ROOT at the root itself. The other members of the root's group take no part.
#pragma once

#include "coll/collectives.hpp"

namespace cohort::coll::inter {

/// The teams of one collective call: for messages to the local group, and to the remote one.
struct Teams {
    Team local;
    Team remote;
};

Task barrier(Teams teams);
Task bcast(Teams teams, Buffer data, int root);

/// `all` has one equal piece for each remote member.
Task allgather(Teams teams, Buffer own, Partition all);
Task alltoallv(Teams teams, Blocks outgoing, Blocks incoming);

Task reduce(Teams teams, Buffer input, Buffer result, const Op& op, int root);
Task allreduce(Teams teams, Buffer input, Buffer result, const Op& op);
/// `input` is cut as the remote group's total is to be scattered over the local one.
Task reduce_scatter(Teams teams, Partition input, Buffer result, const Op& op);

} // namespace cohort::coll::inter
