/// Helpers that the collective algorithms share. The sizes at which they change algorithm are tunables.
#pragma once

#include "coll/collectives.hpp"
#include "coll/halving.hpp"
#include "coll/hosts.hpp"
#include "registry/tunables.hpp"

namespace cohort::coll {

/// Whether to use a linear algorithm, in which one rank receives from all and sends to all. On an oversubscribed host
/// each round costs a time slice of every rank, so the fewest rounds win, as long as that rank has little to hold.
inline bool prefers_linear(const Team& team, Count bytes_from_each) {
    return team.is_oversubscribed() && team.size() > 2 && bytes_from_each <= tunables.coll_segment_bytes / team.size();
}

inline Ranks all_ranks(const Team& team) {
    return {0, team.size()};
}

inline Count mean_bytes(const Team& team, const Partition& pieces) {
    return pieces[all_ranks(team)].bytes() / team.size();
}

/// Sends from `source` to `destination`, unless they are the same rank. Every rank calls it; it does nothing on the
/// others.
inline Step send_between(const Team& team, int source, const Buffer& message, int destination, const Buffer& buffer) {
    const bool sends = team.rank() == source && source != destination;
    const bool receives = team.rank() == destination && source != destination;
    return team.exchange(sends ? destination : MPI_PROC_NULL, message, receives ? source : MPI_PROC_NULL, buffer);
}

/// Call it only at the end of an algorithm that forwards pieces, so that the error leaves no other rank waiting.
inline void check_none_missing(Count missing_bytes) {
    if (missing_bytes > 0) [[unlikely]]
        fail(MPI_ERR_NOT_SAME, "fewer bytes have arrived than the arguments here ask for");
}

/// Scratch memory for `count` packed blocks of equal size.
class PackedBlocks {
public:
    PackedBlocks(Count count, Count block_bytes)
        : memory_(count * block_bytes, byte_type()), block_bytes_(block_bytes) {}

    Buffer operator[](Count index) const { return whole().slice(index * block_bytes_, block_bytes_); }
    Buffer whole() const { return memory_.buffer(); }
    Partition pieces() const { return Partition::repeating((*this)[0]); }

private:
    Scratch memory_;
    Count block_bytes_;
};

/// Never uses flags (coll/flags.hpp).
Task allreduce_by_messages(const Team& team, const Buffer& input, const Buffer& result, const Op& op);

/// A gather of pieces whose lengths may differ, but are known to every rank. Except at the root, `all` gives only those
/// lengths and has no memory.
Task gather_pieces(const Team& team, const Buffer& own, const Partition& all, int root);

/// Sends each child of this rank the pieces of that child's subtree.
Task scatter_to_children(Team team, BinomialTree tree, Partition pieces);

/// `rank_with_all` has all the pieces from the start, like the root of a broadcast, so its memory is never written.
Task allgather_recursive_doubling(Team team, Buffer own, Partition all, int rank_with_all = MPI_PROC_NULL);

} // namespace cohort::coll
