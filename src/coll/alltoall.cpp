#include "coll/algorithms.hpp"

namespace cohort::coll {
namespace {

/// A leader copies and holds all that its host sends and receives.
constexpr Count most_bytes_at_a_leader = 8 * mebibyte;

/// The work of the one rank grows with the square of this, however many processors the others have.
constexpr int most_ranks_through_one = 64;

/// Bruck's algorithm: a piece that has `distance` to go makes one hop for each bit that is set in that number.
Task alltoall_bruck(Team team, Partition outgoing, Partition incoming) {
    const Count piece_bytes = outgoing[0].bytes();
    const PackedBlocks held(team.size(), piece_bytes);
    const PackedBlocks leaving(team.size() / 2, piece_bytes);
    const PackedBlocks arriving(team.size() / 2, piece_bytes);

    for (int distance = 0; distance < team.size(); ++distance)
        copy(outgoing[team.ahead(distance)], held[distance]);
    for (int hop = 1; hop < team.size(); hop *= 2) {
        Ranks moving{0, 0};
        for (int distance = hop; distance < team.size(); distance = (distance + 1) | hop)
            copy(held[distance], leaving[moving.end++]);
        co_await team.exchange(team.ahead(hop), leaving.pieces()[moving], team.behind(hop), arriving.pieces()[moving]);
        for (int distance = hop; distance < team.size(); distance = (distance + 1) | hop)
            copy(arriving[moving.first++], held[distance]);
    }
    for (int distance = 0; distance < team.size(); ++distance)
        copy(held[distance], incoming[team.behind(distance)]);
}

/// The leaders' phase. `rows` holds each node-local rank's pieces for every rank, and is overwritten with its pieces
/// from every rank. The message from one host to another is sorted by receiver, and then by sender.
Task alltoall_between_leaders(Team leaders, const Hosts& hosts, const PackedBlocks& rows, Count piece_bytes) {
    const Count size = std::ssize(hosts.order);
    const Count local_size = hosts.node_local.size();
    const PackedBlocks leaving(local_size * size, piece_bytes);
    const PackedBlocks arriving(local_size * size, piece_bytes);

    Count next = 0;
    for (const int receiver : hosts.order)
        for (Count sender = 0; sender < local_size; ++sender)
            copy(rows[sender * size + receiver], leaving[next++]);

    const Count unit_bytes = local_size * piece_bytes;
    co_await alltoallv(leaders, hosts.by_host(leaving.whole().slice(0, unit_bytes)),
                       hosts.by_host(arriving.whole().slice(0, unit_bytes)));

    next = 0;
    for (int host = 0; host < hosts.count(); ++host)
        for (Count receiver = 0; receiver < local_size; ++receiver)
            for (int position = hosts.positions(host).first; position < hosts.positions(host).end; ++position)
                copy(arriving[next++], rows[receiver * size + hosts.order[position]]);
}

Task alltoall_hierarchical(Team team, const Hosts& hosts, Partition outgoing, Partition incoming) {
    const Team node_local = team.with(hosts.node_local);
    const Count piece_bytes = outgoing[0].bytes();
    const PackedBlocks rows(hosts.is_leader() ? Count{node_local.size()} * team.size() : 0, piece_bytes);
    const Partition row_of_each = Partition::repeating(rows.pieces()[all_ranks(team)]);

    co_await gather(node_local, outgoing[all_ranks(team)], row_of_each, 0);
    if (hosts.is_leader())
        co_await alltoall_between_leaders(team.with(hosts.leaders), hosts, rows, piece_bytes);
    co_await scatter(node_local, row_of_each, incoming[all_ranks(team)], 0);
}

/// Rank 0 gathers all the pieces, transposes them and scatters them. Each rank so talks to one peer, and not to all.
Task alltoall_gather_scatter(Team team, Partition outgoing, Partition incoming) {
    const Count size = team.rank() == 0 ? team.size() : 0;
    const PackedBlocks rows(size * size, outgoing[0].bytes());
    const PackedBlocks columns(size * size, outgoing[0].bytes());
    co_await gather(team, outgoing[all_ranks(team)], Partition::repeating(rows.pieces()[all_ranks(team)]), 0);
    for (Count sender = 0; sender < size; ++sender)
        for (Count receiver = 0; receiver < size; ++receiver)
            copy(rows[sender * size + receiver], columns[receiver * size + sender]);
    co_await scatter(team, Partition::repeating(columns.pieces()[all_ranks(team)]), incoming[all_ranks(team)], 0);
}

Task alltoall_from_copy(Team team, Partition pieces) {
    const PackedBlocks outgoing(team.size(), pieces[0].bytes());
    copy(pieces[all_ranks(team)], outgoing.whole());
    co_await alltoall(team, outgoing.pieces(), pieces);
}

} // namespace

/// Linear, with a bounded window of peers at a time. Each rank starts with the ranks next to it, so that they do not
/// all send to the same one first. Empty blocks cost no message.
Task alltoallv(Team team, Blocks outgoing, Blocks incoming) {
    // An oversubscribed rank has to make the most of its time slice.
    const int window = team.is_oversubscribed() ? team.size() : static_cast<int>(tunables.alltoall_window);
    copy(outgoing[team.rank()], incoming[team.rank()]);
    Batch batch(team);
    for (int nearest = 1; nearest < team.size(); nearest += window) {
        const int farthest = std::min(nearest + window, team.size()) - 1;
        for (int distance = nearest; distance < farthest; ++distance)
            if (const Buffer block = incoming[team.behind(distance)]; block.bytes() > 0)
                batch.receive(team.behind(distance), block);
        for (int distance = nearest; distance <= farthest; ++distance)
            if (const Buffer block = outgoing[team.ahead(distance)]; block.bytes() > 0)
                batch.send(team.ahead(distance), block);
        if (const Buffer block = incoming[team.behind(farthest)]; block.bytes() > 0)
            batch.receive_last(team.behind(farthest), block);
        co_await batch;
    }
}

/// Pairwise exchange: in round k, the ranks that add up to k modulo the size swap blocks. That needs scratch memory for
/// just one block.
Task alltoallv_in_place(Team team, Blocks blocks) {
    for (int round = 0; round < team.size(); ++round) {
        const int partner = (round - team.rank() + team.size()) % team.size();
        const Buffer block = blocks[partner];
        if (partner == team.rank() || block.bytes() == 0)
            continue;
        const Scratch leaving = packed_copy(block);
        co_await team.exchange(partner, leaving.buffer(), partner, block);
    }
}

Task alltoall(const Team& team, const Partition& outgoing, const Partition& incoming) {
    const Count piece_bytes = outgoing[0].bytes();
    if (const Hosts* hosts = piece_bytes <= tunables.alltoall_leader_bytes ? team.hosts() : nullptr)
        if (piece_bytes * team.size() <= most_bytes_at_a_leader / hosts->most_on_a_host)
            return alltoall_hierarchical(team, *hosts, outgoing, incoming);
    // Forwarding the blocks in fewer messages pays only for many tiny ones.
    if (team.size() >= tunables.alltoall_bruck_ranks && piece_bytes <= tunables.alltoall_bruck_bytes) {
        if (!team.is_oversubscribed())
            return alltoall_bruck(team, outgoing, incoming);
        if (team.size() <= most_ranks_through_one)
            return alltoall_gather_scatter(team, outgoing, incoming);
    }
    return alltoallv(team, outgoing, incoming);
}

Task alltoall_in_place(const Team& team, const Partition& pieces) {
    return pieces[0].bytes() <= tunables.coll_short_bytes ? alltoall_from_copy(team, pieces)
                                                          : alltoallv_in_place(team, pieces);
}

Task neighbour_alltoall(Team team, Neighbourhood neighbours, Blocks outgoing, Blocks incoming) {
    Batch batch(team);
    for (int index = 0; index < std::ssize(neighbours.sources); ++index) {
        // Both neighbours along a short periodic axis are the same rank, whose messages match in the order sent.
        const int block = neighbours.is_grid ? index ^ 1 : index;
        if (neighbours.sources[block] != MPI_PROC_NULL)
            batch.receive(neighbours.sources[block], incoming[block]);
    }
    for (int block = 0; block < std::ssize(neighbours.destinations); ++block)
        if (neighbours.destinations[block] != MPI_PROC_NULL)
            batch.send(neighbours.destinations[block], outgoing[block]);
    co_await batch;
}

} // namespace cohort::coll
