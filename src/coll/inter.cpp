#include "coll/inter.hpp"

#include "coll/reduction.hpp"

namespace cohort::coll::inter {
namespace {

bool is_leader(const Teams& teams) {
    return teams.local.rank() == 0;
}

/// Reduces within each group, and gives each leader the other group's result.
Task exchange_totals(Teams teams, Buffer input, Buffer remote_total, const Op& op) {
    const Scratch total = is_leader(teams) ? scratch_like(input) : Scratch();
    co_await coll::reduce(teams.local, input, total.buffer(), op, 0);
    if (is_leader(teams))
        co_await teams.remote.exchange(0, total.buffer(), 0, remote_total);
}

} // namespace

Task barrier(Teams teams) {
    co_await coll::barrier(teams.local);
    if (is_leader(teams))
        co_await teams.remote.exchange_empty(0, 0);
    co_await coll::bcast(teams.local, no_data(), 0);
}

Task bcast(Teams teams, Buffer data, int root) {
    if (root == MPI_ROOT) {
        co_await teams.remote.send(0, data);
        co_return;
    }
    if (is_leader(teams))
        co_await teams.remote.receive(root, data);
    co_await coll::bcast(teams.local, data, 0);
}

Task allgather(Teams teams, Buffer own, Partition all) {
    const PackedBlocks gathered(is_leader(teams) ? teams.local.size() : 0, own.bytes());
    const Buffer result = all[all_ranks(teams.remote)];
    co_await gather(teams.local, own, gathered.pieces(), 0);
    if (is_leader(teams))
        co_await teams.remote.exchange(0, gathered.whole(), 0, result);
    co_await coll::bcast(teams.local, result, 0);
}

Task alltoallv(Teams teams, Blocks outgoing, Blocks incoming) {
    const int size = teams.remote.size();
    Batch batch(teams.remote);
    for (int rank = 0; rank < size; ++rank)
        if (incoming[rank].bytes() > 0)
            batch.receive(rank, incoming[rank]);
    for (int step = 0; step < size; ++step)
        if (const int rank = (teams.local.rank() + step) % size; outgoing[rank].bytes() > 0)
            batch.send(rank, outgoing[rank]);
    co_await batch;
}

Task reduce(Teams teams, Buffer input, Buffer result, const Op& op, int root) {
    if (root == MPI_ROOT) {
        co_await teams.remote.receive(0, result);
        co_return;
    }
    const Scratch total = is_leader(teams) ? scratch_like(input) : Scratch();
    co_await coll::reduce(teams.local, input, total.buffer(), op, 0);
    if (is_leader(teams))
        co_await teams.remote.send(root, total.buffer());
}

Task allreduce(Teams teams, Buffer input, Buffer result, const Op& op) {
    co_await exchange_totals(teams, input, result, op);
    co_await coll::bcast(teams.local, result, 0);
}

Task reduce_scatter(Teams teams, Partition input, Buffer result, const Op& op) {
    const Buffer whole = input[all_ranks(teams.local)];
    const Scratch total(is_leader(teams) ? whole.count : 0, *whole.type);
    co_await exchange_totals(teams, whole, total.buffer(), op);
    co_await scatterv(teams.local, input.moved_to(total.buffer(), 0), result, 0);
}

} // namespace cohort::coll::inter
