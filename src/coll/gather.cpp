/// Gather and scatter, which mirror each other.
#include "coll/algorithms.hpp"

namespace cohort::coll {
namespace {

/// A binomial tree saves the root many messages, but forwards each piece several times.
bool prefers_tree(const Team& team, const Partition& all) {
    return team.size() >= tunables.gather_tree_ranks && !team.is_oversubscribed() &&
           mean_bytes(team, all) <= tunables.gather_tree_bytes;
}

/// Every piece has to cross the network anyway, so aggregating them at the leaders pays only while they are short.
const Hosts* hosts_for(const Team& team, const Buffer& own) {
    return own.bytes() <= tunables.coll_short_bytes ? team.hosts() : nullptr;
}

/// The lengths of the pieces, which is all that a member other than the root knows of them.
Partition shape_of(const Buffer& own) {
    return Partition::repeating(bytes_at(nullptr, own.bytes()));
}

/// Where a member of a tree keeps the pieces of its subtree: the root in the program's buffer, any other in scratch.
struct SubtreeBuffer {
    SubtreeBuffer(const BinomialTree& tree, const Partition& all, bool is_root)
        : memory(is_root ? 0 : all[tree.subtree()].count, *all[0].type),
          pieces(is_root ? all : all.moved_to(memory.buffer(), tree.subtree().first)) {}

    Scratch memory;
    Partition pieces;
};

Task gather_binomial(Team team, Buffer own, Partition all, int root) {
    const BinomialTree tree(team, root);
    const SubtreeBuffer subtree_buffer(tree, all, team.rank() == root);
    copy(own, subtree_buffer.pieces[team.rank()]);
    Batch batch(team);
    for (int level = 0; level < tree.height(); ++level)
        if (const Ranks child = tree.child_subtree(level); !child.empty())
            batch.receive(tree.root_of(child), subtree_buffer.pieces[child]);
    co_await batch;
    if (team.rank() != root)
        co_await team.send(tree.parent(), subtree_buffer.memory.buffer());
}

Task scatter_binomial(Team team, Partition all, Buffer own, int root) {
    const BinomialTree tree(team, root);
    const SubtreeBuffer subtree_buffer(tree, all, team.rank() == root);
    if (team.rank() != root)
        co_await team.receive(tree.parent(), subtree_buffer.memory.buffer());
    co_await scatter_to_children(team, tree, subtree_buffer.pieces);
    copy(subtree_buffer.pieces[team.rank()], own);
}

Task scatter_pieces(const Team& team, const Partition& all, const Buffer& own, int root) {
    return prefers_tree(team, all) ? scatter_binomial(team, all, own, root) : scatterv(team, all, own, root);
}

/// Where the leaders and the root hold the pieces of a hierarchical gather or scatter, packed in the order of hosts.
struct StagingBuffer {
    StagingBuffer(const Team& team, const Hosts& hosts, Count piece_bytes, int root)
        : root_host(hosts.host_of(root)), root_leader(hosts.leader_of(root_host)),
          holds_all(team.rank() == root || team.rank() == root_leader),
          memory(holds_all           ? team.size()
                 : hosts.is_leader() ? hosts.node_local.size()
                                     : 0,
                 piece_bytes),
          of_hosts(hosts.by_host(memory[0]).moved_to(memory.whole(), holds_all ? 0 : hosts.own_host())),
          of_this_host(of_hosts[hosts.own_host()]),
          of_node_local(Partition::repeating(of_this_host.slice(0, piece_bytes))) {}

    int root_host;
    int root_leader;
    bool holds_all;
    PackedBlocks memory;
    Partition of_hosts;
    Buffer of_this_host;
    Partition of_node_local;
};

Task gather_hierarchical(Team team, const Hosts& hosts, Buffer own, Partition all, int root) {
    const StagingBuffer staging(team, hosts, own.bytes(), root);
    co_await gather(team.with(hosts.node_local), own, staging.of_node_local, 0);
    if (hosts.is_leader())
        co_await gather_pieces(team.with(hosts.leaders), staging.of_this_host, staging.of_hosts, staging.root_host);
    co_await send_between(team, staging.root_leader, staging.memory.whole(), root, staging.memory.whole());
    if (team.rank() == root)
        for (int position = 0; position < team.size(); ++position)
            copy(staging.memory[position], all[hosts.order[position]]);
}

Task scatter_hierarchical(Team team, const Hosts& hosts, Partition all, Buffer own, int root) {
    const bool is_in_place = team.rank() == root && coincide(own, all[root]);
    const Count piece_bytes = team.rank() == root ? all[root].bytes() : own.bytes();
    const StagingBuffer staging(team, hosts, piece_bytes, root);
    if (team.rank() == root)
        for (int position = 0; position < team.size(); ++position)
            copy(all[hosts.order[position]], staging.memory[position]);
    co_await send_between(team, root, staging.memory.whole(), staging.root_leader, staging.memory.whole());
    if (hosts.is_leader())
        co_await scatter_pieces(team.with(hosts.leaders), staging.of_hosts, staging.of_this_host, staging.root_host);

    // A root that works in place may have passed memory that cannot be written.
    const Buffer destination = is_in_place ? staging.of_node_local[hosts.node_local.rank] : own;
    co_await scatter(team.with(hosts.node_local), staging.of_node_local, destination, 0);
}

} // namespace

Task scatter_to_children(Team team, BinomialTree tree, Partition pieces) {
    Batch batch(team);
    for (int level = tree.height() - 1; level >= 0; --level)
        if (const Ranks child = tree.child_subtree(level); !child.empty())
            batch.send(tree.root_of(child), pieces[child]);
    co_await batch;
}

Task gatherv(Team team, Buffer own, Blocks all, int root) {
    Batch batch(team);
    if (team.rank() == root || root == MPI_ROOT) {
        if (root != MPI_ROOT)
            copy(own, all[root]);
        for (int rank = 0; rank < team.size(); ++rank)
            if (rank != root)
                batch.receive(rank, all[rank]);
    } else {
        batch.send(root, own);
    }
    co_await batch;
}

Task scatterv(Team team, Blocks all, Buffer own, int root) {
    Batch batch(team);
    if (team.rank() == root || root == MPI_ROOT) {
        for (int rank = 0; rank < team.size(); ++rank)
            if (rank != root)
                batch.send(rank, all[rank]);
        if (root != MPI_ROOT)
            copy(all[root], own);
    } else {
        batch.receive_last(root, own);
    }
    co_await batch;
}

Task gather_pieces(const Team& team, const Buffer& own, const Partition& all, int root) {
    return prefers_tree(team, all) ? gather_binomial(team, own, all, root) : gatherv(team, own, all, root);
}

Task gather(const Team& team, const Buffer& own, const Partition& all, int root) {
    if (const Hosts* hosts = hosts_for(team, own))
        return gather_hierarchical(team, *hosts, own, all, root);
    return gather_pieces(team, own, team.rank() == root ? all : shape_of(own), root);
}

Task scatter(const Team& team, const Partition& all, const Buffer& own, int root) {
    const Partition pieces = team.rank() == root ? all : shape_of(own);
    if (const Hosts* hosts = hosts_for(team, pieces[0]))
        return scatter_hierarchical(team, *hosts, all, own, root);
    return scatter_pieces(team, pieces, own, root);
}

} // namespace cohort::coll
