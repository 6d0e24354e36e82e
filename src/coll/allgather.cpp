#include "coll/algorithms.hpp"
#include "p2p/status.hpp"

#include <vector>

namespace cohort::coll {
namespace {

/// The blocks of all members as one packed stream, in rank order or another. If they lie like that already, the stream
/// is their own memory and nothing gets copied.
class Lineup {
public:
    Lineup(const Blocks& blocks, int size, const int* order = nullptr)
        : blocks_(blocks), order_(order), starts_(size + 1) {
        for (int place = 0; place < size; ++place) {
            const Buffer block = block_at(place);
            starts_[place + 1] = starts_[place] + block.bytes();
            if (starts_[place] == 0)
                stream_ = block.data();
            if (block.bytes() > 0 && !(block.is_contiguous() && block.data() == displaced(stream_, starts_[place])))
                is_copy_ = true;
        }
        if (is_copy_) {
            memory_ = Scratch(starts_.back(), byte_type());
            stream_ = memory_.buffer().data();
        }
    }

    /// The pieces from one place on.
    Partition pieces(int first_place = 0) const { return cut_at(&starts_[first_place]); }
    Count start(int place) const { return starts_[place]; }
    Partition cut_at(const Count* starts) const { return Partition::in_units(bytes_at(stream_, 1), starts); }

    /// Where a member's own data can be read. Data that is in its place already must not be copied onto itself.
    Buffer source(const Buffer& own, int place) const {
        return !is_copy_ && coincide(own, block_at(place)) ? pieces()[place] : own;
    }

    void unpack_blocks() const {
        for (int place = 0; is_copy_ && place + 1 < std::ssize(starts_); ++place)
            copy(pieces()[place], block_at(place));
    }

private:
    Buffer block_at(int place) const { return blocks_[order_ ? order_[place] : place]; }

    Blocks blocks_;
    const int* order_;
    std::vector<Count> starts_;
    std::byte* stream_ = nullptr;
    bool is_copy_ = false;
    Scratch memory_;
};

/// Each block travels once around the ring of ranks.
Task allgather_around_ring(Team team, Buffer own, Blocks all) {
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

Task allgather_through_hub(Team team, Buffer own, Partition all) {
    co_await gatherv(team, own, all, 0);
    co_await bcast(team, all[everybody(team)], 0);
}

Task allgather_lined_up(Team team, Buffer own, Blocks all) {
    const Lineup lineup(all, team.size());
    co_await allgather(team, lineup.source(own, team.rank()), lineup.pieces());
    lineup.unpack_blocks();
}

Task allgather_by_host(Team team, const Hosts& hosts, Buffer own, Blocks all) {
    const Team neighbours = team.with(hosts.neighbours);
    const Lineup lineup(all, team.size(), hosts.order.data());
    const int first_place = hosts.places(hosts.own_host()).first;

    const Buffer source = lineup.source(own, first_place + neighbours.rank());
    co_await gather_pieces(neighbours, source, lineup.pieces(first_place), 0);
    if (hosts.is_leader()) {
        std::vector<Count> starts(hosts.count() + 1);
        for (int host = 0; host < hosts.count(); ++host)
            starts[host + 1] = lineup.start(hosts.places(host).end);
        const Partition of_hosts = lineup.cut_at(starts.data());
        co_await allgather(team.with(hosts.leaders), of_hosts[hosts.own_host()], of_hosts);
    }
    co_await bcast(neighbours, lineup.pieces()[everybody(team)], 0);
    lineup.unpack_blocks();
}

/// With long blocks, a ring's many rounds cost less than the uneven load and the extra memory of recursive doubling.
/// Between two members, a ring is one exchange and needs no preparation.
bool prefers_ring(const Team& team, Count total_bytes) {
    return team.size() <= 2 || total_bytes / team.size() >= tunables.coll_ring_bytes;
}

} // namespace

Task allgather_by_doubling(Team team, Buffer own, Partition all, int bystander) {
    copy(own, all[team.rank()]);
    const Halving halving(team);
    Batch batch(team);
    Count missing_bytes = 0;
    for (int level = 0; level < halving.levels(); ++level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        for (int rank = halves.audience().first; rank < halves.audience().end; ++rank)
            if (rank != bystander)
                batch.send(rank, all[halves.own]);
        MPI_Status status;
        if (team.rank() != bystander)
            batch.receive_last(halves.informant(), all[halves.other], &status);
        co_await batch;
        if (team.rank() != bystander)
            missing_bytes += all[halves.other].bytes() - bytes_in(status);
    }
    check_none_missing(missing_bytes);
}

Task allgather(const Team& team, const Buffer& own, const Partition& all) {
    if (const Hosts* hosts = team.hosts())
        return allgather_by_host(team, *hosts, own, all);
    if (prefers_ring(team, all[everybody(team)].bytes()))
        return allgather_around_ring(team, own, all);
    if (prefers_hub(team, mean_bytes(team, all)))
        return allgather_through_hub(team, own, all);
    return allgather_by_doubling(team, own, all);
}

Task allgather(const Team& team, const Buffer& all) {
    const Partition pieces = Partition::evenly(all, team.size());
    return allgather(team, pieces[team.rank()], pieces);
}

Task allgatherv(const Team& team, const Buffer& own, const Blocks& all) {
    if (const Hosts* hosts = team.hosts())
        return allgather_by_host(team, *hosts, own, all);
    Count total_bytes = 0;
    for (int rank = 0; rank < team.size(); ++rank)
        total_bytes += all[rank].bytes();
    return prefers_ring(team, total_bytes) ? allgather_around_ring(team, own, all) : allgather_lined_up(team, own, all);
}

} // namespace cohort::coll
