/// Reduce and allreduce.
#include "coll/flags.hpp"
#include "coll/reduction.hpp"
#include "coll/staging.hpp"

namespace cohort::coll {
namespace {

Task reduce_binomial(Team team, Buffer input, Buffer result, const Op& op, int root) {
    const BinomialTree tree(team, root);
    const bool is_root = team.rank() == root;
    const bool is_leaf = tree.subtree().size() == 1;
    const Staging staging(team, is_root || is_leaf ? 0 : input.bytes());
    void* const shared = staging.room_for(input);
    const Scratch partial = is_root || is_leaf || shared ? Scratch() : scratch_like(input);
    Accumulator sum(op, input, is_root ? result : shared ? Buffer{shared, input.count, input.type} : partial.buffer());
    Loan loan;
    Batch batch(team);
    for (int level = 0; level < tree.height(); ++level) {
        const Ranks child = tree.child_subtree(level);
        if (child.empty())
            continue;
        const Buffer operand = sum.receive_buffer();
        batch.borrow(tree.root_of(child), operand, loan);
        co_await batch;
        sum.accumulate(loan.message(operand), child.first < team.rank());
        loan.give_back();
    }
    if (is_root) {
        sum.finish();
        co_return;
    }
    co_await team.send(tree.parent(), sum.value());
}

/// Leaves the result in the last operand. Operands are combined in the same order as in the binomial tree and in
/// recursive doubling, so the linear algorithm rounds as those do.
void fold(const Op& op, const Operands& operands, const Halving& halving) {
    halving.for_each_meeting(0, halving.levels(), [&](Ranks lower, Ranks upper) {
        combine(op, operands[lower.end - 1], operands[upper.end - 1], operands[upper.end - 1]);
    });
}

Task reduce_linear(Team team, Buffer input, Buffer result, const Op& op, int root) {
    if (team.rank() != root) {
        co_await team.send(root, input);
        co_return;
    }
    const Operands operands(team.size(), input.count, *input.type);
    copy(input, operands[root]);
    Batch batch(team);
    for (int rank = 0; rank < team.size(); ++rank)
        if (rank != root)
            batch.receive(rank, operands[rank]);
    co_await batch;
    fold(op, operands, Halving(team));
    copy(operands[team.size() - 1], result);
}

/// Pipelined: the levels of the tree work on successive segments at the same time.
Task reduce_binomial_segmented(Team team, Buffer input, Buffer result, const Op& op, int root) {
    // Eager segments let a child run ahead of its parent, if it has a processor to run on.
    const Count length = segment_length(*input.type, team.is_oversubscribed() ? INT64_MAX : least_packet_limit);
    const Buffer output{result.base, input.count, input.type};
    for (Count first = 0; first < input.count; first += length)
        co_await reduce_binomial(team, segment_of(input, first, length), segment_of(output, first, length), op, root);
}

/// Rabenseifner's algorithm: a reduce-scatter, and then a gather.
Task reduce_rabenseifner(Team team, Buffer input, Buffer result, const Op& op, int root) {
    const bool is_root = team.rank() == root;
    const Count length = segment_length(*input.type) * team.size();
    for (Count first = 0; first < input.count; first += length) {
        const Partition operands = Partition::evenly(segment_of(input, first, length), team.size());
        const Partition results = is_root ? operands.moved_to(result.slice(first, 0), 0) : operands;
        const Scratch memory = is_root ? Scratch() : scratch_like(operands[team.rank()]);
        const Buffer own = is_root ? results[root] : memory.buffer();
        co_await reduce_scatter(team, operands, own, op);
        co_await gather_pieces(team, own, results, root);
    }
}

Task reduce_hierarchical(Team team, const Hosts& hosts, Buffer input, Buffer result, const Op& op, int root) {
    const int root_host = hosts.host_of(root);
    const Scratch memory = hosts.is_leader() && team.rank() != root ? scratch_like(input) : Scratch();
    const Buffer partial = team.rank() == root ? result : memory.buffer();
    co_await reduce(team.with(hosts.node_local), input, partial, op, 0);
    if (hosts.is_leader())
        co_await reduce(team.with(hosts.leaders), partial, partial, op, root_host);
    co_await send_between(team, hosts.leader_of(root_host), partial, root, result);
}

/// At each level both halves combine the same two values in the same order, so all end with the same bits.
Task allreduce_recursive_doubling(Team team, Buffer input, Buffer result, const Op& op) {
    const Halving halving(team);
    Accumulator sum(op, input, result);
    Batch batch(team);
    for (int level = 0; level < halving.levels(); ++level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        const Buffer operand = sum.receive_buffer();
        for (int rank = halves.destinations().first; rank < halves.destinations().end; ++rank)
            batch.send(rank, sum.value());
        batch.receive_last(halves.partner(), operand);
        co_await batch;
        sum.accumulate(operand, halves.other_is_lower());
    }
    sum.finish();
}

/// Rabenseifner's algorithm: a reduce-scatter, and then an allgather. Each piece is computed just once.
Task allreduce_rabenseifner(Team team, Buffer input, Buffer result, const Op& op) {
    const Count length = segment_length(*input.type) * team.size();
    for (Count first = 0; first < input.count; first += length) {
        const Partition operands = Partition::evenly(segment_of(input, first, length), team.size());
        const Partition results = Partition::evenly(segment_of(result, first, length), team.size());
        co_await reduce_scatter(team, operands, results[team.rank()], op);
        co_await allgather(team, results[team.rank()], results);
    }
}

Task allreduce_reduce_bcast(Team team, Buffer input, Buffer result, const Op& op) {
    co_await reduce(team, input, result, op, 0);
    co_await bcast(team, result, 0);
}

Task allreduce_hierarchical(Team team, const Hosts& hosts, Buffer input, Buffer result, const Op& op) {
    const Team node_local = team.with(hosts.node_local);
    co_await reduce(node_local, input, result, op, 0);
    if (hosts.is_leader())
        co_await allreduce_by_messages(team.with(hosts.leaders), result, result, op);
    co_await bcast(node_local, result, 0);
}

} // namespace

Task reduce(const Team& team, const Buffer& input, const Buffer& result, const Op& op, int root) {
    if (const Hosts* hosts = hosts_for(team, op))
        return reduce_hierarchical(team, *hosts, input, result, op, root);
    if (prefers_linear(team, input.bytes()))
        return reduce_linear(team, input, result, op, root);
    if (input.bytes() <= tunables.coll_short_bytes)
        return reduce_binomial(team, input, result, op, root);
    // Rabenseifner's algorithm spreads the work, which gains nothing where the members cannot all work at once.
    if (op.is_commutative() && team.size() > 2 && !team.is_oversubscribed())
        return reduce_rabenseifner(team, input, result, op, root);
    return reduce_binomial_segmented(team, input, result, op, root);
}

Task allreduce_by_messages(const Team& team, const Buffer& input, const Buffer& result, const Op& op) {
    if (const Hosts* hosts = hosts_for(team, op))
        return allreduce_hierarchical(team, *hosts, input, result, op);
    if (prefers_linear(team, input.bytes()))
        return allreduce_reduce_bcast(team, input, result, op);
    if (input.bytes() <= tunables.coll_short_bytes || team.size() == 1)
        return allreduce_recursive_doubling(team, input, result, op);
    // Where the members cannot all work at once, what counts is the number of copies, and these two make the fewest.
    if (team.is_oversubscribed())
        return allreduce_reduce_bcast(team, input, result, op);
    return op.is_commutative() ? allreduce_rabenseifner(team, input, result, op)
                               : allreduce_reduce_bcast(team, input, result, op);
}

Task allreduce(const Team& team, const Buffer& input, const Buffer& result, const Op& op) {
    if (may_use_flags(team))
        return allreduce_on_flags(team, input, result, &op);
    return allreduce_by_messages(team, input, result, op);
}

} // namespace cohort::coll
