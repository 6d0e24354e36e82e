#include "coll/algorithms.hpp"
#include "p2p/status.hpp"

namespace cohort::coll {
namespace {

/// A tree over this few ranks has no fewer rounds than the root has messages.
constexpr int few_ranks = 3;

void check_all_arrived(const MPI_Status& status, const Buffer& data) {
    if (bytes_in(status) < data.bytes()) [[unlikely]]
        fail(MPI_ERR_NOT_SAME, "the root sent {} bytes, but the arguments here ask for {}", bytes_in(status),
             data.bytes());
}

Task bcast_linear(Team team, Buffer data, int root) {
    MPI_Status status;
    Batch batch(team);
    if (team.rank() == root) {
        for (int distance = 1; distance < team.size(); ++distance)
            batch.send(team.ahead(distance), data);
        co_await batch;
    } else {
        batch.receive_last(root, data, &status);
        co_await batch;
        check_all_arrived(status, data);
    }
}

Task bcast_binomial(Team team, Buffer data, int root) {
    const BinomialTree tree(team, root);
    MPI_Status status;
    Batch batch(team);
    set_bytes(status, data.bytes());
    if (team.rank() != root) {
        batch.receive_last(tree.parent(), data, &status);
        co_await batch;
    }
    // Forwarding no more than has arrived lets the children detect a wrong count too.
    const Buffer arrived = bytes_in(status) < data.bytes() ? data.slice(0, bytes_in(status) / data.type->size()) : data;
    for (int level = tree.height() - 1; level >= 0; --level)
        if (const Ranks child = tree.child_subtree(level); !child.empty())
            batch.send(tree.root_of(child), arrived);
    co_await batch;
    check_all_arrived(status, data);
}

/// Van de Geijn's algorithm: a binomial scatter, and then an allgather by recursive doubling. Members may differ in
/// their datatypes, so the cuts are made in the packed stream.
Task bcast_scatter_allgather(Team team, Buffer data, int root) {
    const Scratch packed(data.is_contiguous() ? 0 : data.bytes(), byte_type());
    const Buffer stream = data.is_contiguous() ? bytes_at(data.data(), data.bytes()) : packed.buffer();
    const Partition pieces = Partition::evenly(stream, team.size());
    const BinomialTree tree(team, root);

    Count missing_bytes = 0;
    if (team.rank() != root) {
        MPI_Status status;
        Batch batch(team);
        batch.receive_last(tree.parent(), pieces[tree.subtree()], &status);
        co_await batch;
        missing_bytes = pieces[tree.subtree()].bytes() - bytes_in(status);
    } else if (!data.is_contiguous()) {
        copy(data, stream);
    }
    co_await scatter_to_children(team, tree, pieces);

    co_await allgather_recursive_doubling(team, pieces[team.rank()], pieces, root);
    check_none_missing(missing_bytes);
    if (team.rank() != root && !data.is_contiguous())
        copy(stream, data);
}

Task bcast_hierarchical(Team team, const Hosts& hosts, Buffer data, int root) {
    const Team node_local = team.with(hosts.node_local);
    const int root_host = hosts.host_of(root);
    const bool starts_here = root_host == hosts.own_host();
    const int local_root = starts_here ? hosts.node_local_rank(root) : 0;

    // The network is the slowest part, so the leaders broadcast as soon as the one on the root's host has the data.
    if (local_root != 0)
        co_await bcast(node_local, data, local_root);
    if (hosts.is_leader())
        co_await bcast(team.with(hosts.leaders), data, root_host);
    if (local_root == 0)
        co_await bcast(node_local, data, 0);
}

} // namespace

Task bcast(const Team& team, const Buffer& data, int root) {
    if (const Hosts* hosts = team.hosts())
        return bcast_hierarchical(team, *hosts, data, root);
    if (team.size() <= few_ranks || team.is_oversubscribed())
        return bcast_linear(team, data, root);
    // A tree sends all the data once per level. A scatter and an allgather send it twice in all, in twice the rounds.
    if (team.size() >= tunables.bcast_scatter_ranks && data.bytes() >= tunables.bcast_scatter_bytes)
        return bcast_scatter_allgather(team, data, root);
    return bcast_binomial(team, data, root);
}

} // namespace cohort::coll
