/// The collectives within one group. docs/collectives.md says which algorithm runs when, and what it costs.
///
/// Each chooses its algorithm from what all members know alike: the team and the number of bytes. Members may describe
/// those bytes with different datatypes, except in a reduction. To work in place, pass the same buffer twice.
#pragma once

#include "coll/blocks.hpp"
#include "coll/team.hpp"
#include "datatype/op.hpp"

#include <span>

namespace cohort::coll {

Task barrier(const Team& team);
/// Never uses flags (coll/flags.hpp). So on one host, it ends only when all that was sent before it has been taken in.
Task barrier_by_messages(const Team& team);

Task bcast(const Team& team, const Buffer& data, int root);

/// The pieces are equal. `all` matters only at the root.
Task gather(const Team& team, const Buffer& own, const Partition& all, int root);
Task scatter(const Team& team, const Partition& all, const Buffer& own, int root);

/// `all` matters only at the root. Between two groups, each passes the other as the team, and the root MPI_ROOT.
Task gatherv(Team team, Buffer own, Blocks all, int root);
Task scatterv(Team team, Blocks all, Buffer own, int root);

Task allgather(const Team& team, const Buffer& own, const Partition& all);
Task allgatherv(const Team& team, const Buffer& own, const Blocks& all);

/// `all` holds one equal block for each member, and this member's is in its place already.
Task allgather(const Team& team, const Buffer& all);

/// The pieces are equal.
Task alltoall(const Team& team, const Partition& outgoing, const Partition& incoming);
Task alltoall_in_place(const Team& team, const Partition& pieces);

Task alltoallv(Team team, Blocks outgoing, Blocks incoming);
Task alltoallv_in_place(Team team, Blocks blocks);

/// The ranks that a member receives from and sends to in a topology, in the order of its blocks. Any may be
/// MPI_PROC_NULL.
struct Neighbourhood {
    std::span<const int> sources;
    std::span<const int> destinations;
    bool is_grid; ///< Neighbours then come in pairs, and what leaves in one direction arrives from the other.
};
Task neighbour_alltoall(Team team, Neighbourhood neighbours, Blocks outgoing, Blocks incoming);

/// `result` matters only at the root.
Task reduce(const Team& team, const Buffer& input, const Buffer& result, const Op& op, int root);

/// Every member gets the same bits, and gets them again in every run with the same layout of ranks.
Task allreduce(const Team& team, const Buffer& input, const Buffer& result, const Op& op);

/// `result` is either this member's piece of `input`, or apart from all of it.
Task reduce_scatter(const Team& team, const Partition& input, const Buffer& result, const Op& op);
/// The result replaces the start of the input.
Task reduce_scatter_in_place(Team team, Partition input, const Op& op);

/// Whether a member's own input is part of its result. If not, the result of rank 0 stays untouched.
enum class Prefix : std::uint8_t { inclusive, exclusive };
Task scan(const Team& team, const Buffer& input, const Buffer& result, const Op& op, Prefix prefix);

} // namespace cohort::coll
