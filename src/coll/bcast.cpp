#include "coll/algorithms.hpp"
#include "coll/staging.hpp"
#include "p2p/status.hpp"

#include <array>

namespace cohort::coll {
namespace {

/// A tree over this few ranks has no fewer rounds than the root has messages.
constexpr int few_ranks = 3;

void check_all_arrived(Count bytes, const Buffer& data) {
    if (bytes < data.bytes()) [[unlikely]]
        fail(MPI_ERR_NOT_SAME, "the root sent {} bytes, but the arguments here ask for {}", bytes, data.bytes());
}

void send_to_all(const Team& team, Batch& batch, const Buffer& data) {
    for (int distance = 1; distance < team.size(); ++distance)
        batch.send(team.ahead(distance), data);
}

Task bcast_linear(Team team, Buffer data, int root) {
    MPI_Status status;
    Batch batch(team);
    if (team.rank() == root) {
        send_to_all(team, batch, data);
        co_await batch;
    } else {
        batch.receive_last(root, data, &status);
        co_await batch;
        check_all_arrived(bytes_in(status), data);
    }
}

/// The data as its packed stream, in which it can be cut alike by members that differ in their datatypes.
class PackedStream {
public:
    PackedStream(const Buffer& data, bool is_root)
        : data_(data), is_root_(is_root), packed_(data.is_contiguous() ? 0 : data.bytes(), byte_type()) {
        if (is_root && !data.is_contiguous())
            copy(data, bytes());
    }

    Buffer bytes() const { return data_.is_contiguous() ? bytes_at(data_.data(), data_.bytes()) : packed_.buffer(); }
    void unpack() const {
        if (!is_root_ && !data_.is_contiguous())
            copy(bytes(), data_);
    }

private:
    Buffer data_;
    bool is_root_;
    Scratch packed_;
};

/// The root copies each segment once, to memory in which all the others read it while it copies the next. The last
/// segment is short, if need be empty, so that a rank notices if its count differs from the root's.
Task bcast_one_writer(Team team, Buffer data, int root) {
    const PackedStream stream(data, team.rank() == root);
    const Count length = tunables.bcast_segment_bytes;
    const Count segments = data.bytes() / length + 1;
    const auto segment = [&](Count index) {
        const Count first = std::min(index * length, data.bytes());
        return stream.bytes().slice(first, std::min(length, data.bytes() - first));
    };
    if (team.rank() != root) {
        MPI_Status status;
        Batch batch(team);
        for (Count index = 0; index < segments; ++index) {
            batch.receive_last(root, segment(index), &status);
            co_await batch;
            if (bytes_in(status) < segment(index).bytes()) [[unlikely]]
                check_all_arrived(index * length + bytes_in(status), data);
        }
        stream.unpack();
        co_return;
    }
    const std::array stagings{Staging(team, segment(0).bytes()), Staging(team, segment(1).bytes())};
    std::array batches{Batch(team), Batch(team)};
    for (Count index = 0; index < segments; ++index) {
        Batch& batch = batches[index % 2];
        co_await batch;
        send_to_all(team, batch, stagings[index % 2].stage(segment(index)));
    }
    for (Batch& batch : batches)
        co_await batch;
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
    check_all_arrived(bytes_in(status), data);
}

/// Van de Geijn's algorithm: a binomial scatter, and then an allgather by recursive doubling.
Task bcast_scatter_allgather(Team team, Buffer data, int root) {
    const PackedStream stream(data, team.rank() == root);
    const Partition pieces = Partition::evenly(stream.bytes(), team.size());
    const BinomialTree tree(team, root);

    Count missing_bytes = 0;
    if (team.rank() != root) {
        MPI_Status status;
        Batch batch(team);
        batch.receive_last(tree.parent(), pieces[tree.subtree()], &status);
        co_await batch;
        missing_bytes = pieces[tree.subtree()].bytes() - bytes_in(status);
    }
    co_await scatter_to_children(team, tree, pieces);

    co_await allgather_recursive_doubling(team, pieces[team.rank()], pieces, root);
    check_none_missing(missing_bytes);
    stream.unpack();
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
    if (team.is_oversubscribed() && team.size() > 1 && data.bytes() > tunables.coll_short_bytes)
        return bcast_one_writer(team, data, root);
    if (team.size() <= few_ranks || team.is_oversubscribed())
        return bcast_linear(team, data, root);
    // A tree sends all the data once per level. A scatter and an allgather send it twice in all, in twice the rounds.
    if (team.size() >= tunables.bcast_scatter_ranks && data.bytes() >= tunables.bcast_scatter_bytes)
        return bcast_scatter_allgather(team, data, root);
    return bcast_binomial(team, data, root);
}

} // namespace cohort::coll
