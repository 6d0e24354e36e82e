#include "coll/algorithms.hpp"
#include "p2p/status.hpp"

#include <vector>

namespace cohort::coll {
namespace {

/// The blocks of all members as one packed stream, in rank order or another. If they lie like that already, the stream
/// is their own memory and nothing gets copied.
class PackedView {
public:
    PackedView(const Blocks& blocks, int size, const int* order = nullptr)
        : blocks_(blocks), order_(order), starts_(size + 1) {
        for (int position = 0; position < size; ++position) {
            const Buffer block = block_at(position);
            starts_[position + 1] = starts_[position] + block.bytes();
            if (starts_[position] == 0)
                stream_ = block.data();
            if (block.bytes() > 0 && !(block.is_contiguous() && block.data() == displaced(stream_, starts_[position])))
                is_copy_ = true;
        }
        if (is_copy_) {
            memory_ = Scratch(starts_.back(), byte_type());
            stream_ = memory_.buffer().data();
        }
    }

    /// The pieces from one position on.
    Partition pieces(int first_position = 0) const { return cut_at(&starts_[first_position]); }
    Count start(int position) const { return starts_[position]; }
    Partition cut_at(const Count* starts) const { return Partition::in_units(bytes_at(stream_, 1), starts); }

    /// Where a member's own data can be read. Data that is in its place already must not be copied onto itself.
    Buffer source(const Buffer& own, int position) const {
        return !is_copy_ && coincide(own, block_at(position)) ? pieces()[position] : own;
    }

    void unpack_blocks() const {
        for (int position = 0; is_copy_ && position + 1 < std::ssize(starts_); ++position)
            copy(pieces()[position], block_at(position));
    }

private:
    Buffer block_at(int position) const { return blocks_[order_ ? order_[position] : position]; }

    Blocks blocks_;
    const int* order_;
    std::vector<Count> starts_;
    std::byte* stream_ = nullptr;
    bool is_copy_ = false;
    Scratch memory_;
};

/// Ring algorithm: each block travels once around the ranks.
Task allgather_ring(Team team, Buffer own, Blocks all) {
    Batch batch(team);
    Buffer latest = own;
    for (int step = 1; step < team.size(); ++step) {
        batch.send(team.ahead(1), latest);
        latest = all[team.behind(step)];
        batch.receive_last(team.behind(1), latest);
        co_await batch;
    }
    copy(own, all[team.rank()]);
}

Task allgather_gather_bcast(Team team, Buffer own, Partition all) {
    co_await gatherv(team, own, all, 0);
    co_await bcast(team, all[all_ranks(team)], 0);
}

Task allgatherv_packed(Team team, Buffer own, Blocks all) {
    const PackedView packed(all, team.size());
    co_await allgather(team, packed.source(own, team.rank()), packed.pieces());
    packed.unpack_blocks();
}

Task allgather_hierarchical(Team team, const Hosts& hosts, Buffer own, Blocks all) {
    const Team node_local = team.with(hosts.node_local);
    const PackedView packed(all, team.size(), hosts.order.data());
    const int first_position = hosts.positions(hosts.own_host()).first;

    const Buffer source = packed.source(own, first_position + node_local.rank());
    co_await gather_pieces(node_local, source, packed.pieces(first_position), 0);
    if (hosts.is_leader()) {
        std::vector<Count> starts(hosts.count() + 1);
        for (int host = 0; host < hosts.count(); ++host)
            starts[host + 1] = packed.start(hosts.positions(host).end);
        const Partition of_hosts = packed.cut_at(starts.data());
        co_await allgather(team.with(hosts.leaders), of_hosts[hosts.own_host()], of_hosts);
    }
    co_await bcast(node_local, packed.pieces()[all_ranks(team)], 0);
    packed.unpack_blocks();
}

/// With long blocks, a ring's many rounds cost less than the uneven load and the extra memory of recursive doubling.
/// Between two members, a ring is one exchange and needs no preparation.
bool prefers_ring(const Team& team, Count total_bytes) {
    return team.size() <= 2 || total_bytes / team.size() >= tunables.coll_ring_bytes;
}

} // namespace

Task allgather_recursive_doubling(Team team, Buffer own, Partition all, int rank_with_all) {
    copy(own, all[team.rank()]);
    const Halving halving(team);
    MPI_Status status;
    Batch batch(team);
    Count missing_bytes = 0;
    for (int level = 0; level < halving.levels(); ++level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        for (int rank = halves.destinations().first; rank < halves.destinations().end; ++rank)
            if (rank != rank_with_all)
                batch.send(rank, all[halves.own]);
        if (team.rank() != rank_with_all)
            batch.receive_last(halves.partner(), all[halves.other], &status);
        co_await batch;
        if (team.rank() != rank_with_all)
            missing_bytes += all[halves.other].bytes() - bytes_in(status);
    }
    check_none_missing(missing_bytes);
}

Task allgather(const Team& team, const Buffer& own, const Partition& all) {
    if (const Hosts* hosts = team.hosts())
        return allgather_hierarchical(team, *hosts, own, all);
    if (prefers_ring(team, all[all_ranks(team)].bytes()))
        return allgather_ring(team, own, all);
    if (prefers_linear(team, mean_bytes(team, all)))
        return allgather_gather_bcast(team, own, all);
    return allgather_recursive_doubling(team, own, all);
}

Task allgather(const Team& team, const Buffer& all) {
    const Partition pieces = Partition::evenly(all, team.size());
    return allgather(team, pieces[team.rank()], pieces);
}

Task allgatherv(const Team& team, const Buffer& own, const Blocks& all) {
    if (const Hosts* hosts = team.hosts())
        return allgather_hierarchical(team, *hosts, own, all);
    Count total_bytes = 0;
    for (int rank = 0; rank < team.size(); ++rank)
        total_bytes += all[rank].bytes();
    return prefers_ring(team, total_bytes) ? allgather_ring(team, own, all) : allgatherv_packed(team, own, all);
}

} // namespace cohort::coll
