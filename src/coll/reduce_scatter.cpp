#include "coll/reduction.hpp"

namespace cohort::coll {
namespace {

/// The sum of each piece starts just after its owner, and grows on its way around the ring. On one host, a rank adds
/// to it where its neighbour has staged it. Needs a commutative op.
Task reduce_scatter_ring(Team team, Partition input, Buffer result, const Op& op) {
    // One sum leaves while the next arrives. The last arrives right in the result, unless that still holds an operand.
    const bool is_in_place = result.base == input[team.rank()].base;
    const int slots = std::min(2, team.size() - (is_in_place ? 1 : 2));
    Count longest = 0;
    for (int rank = 0; rank < team.size() && slots > 0; ++rank)
        longest = std::max(longest, input[rank].count);
    const Operands sums(slots, longest, *result.type);

    Buffer leaving = input[team.behind(1)];
    Batch sending(team);
    Loan loan;
    Batch borrowing(team);
    for (int step = 2; step <= team.size(); ++step) {
        const Buffer own = input[team.behind(step)];
        const bool is_last = step == team.size();
        const Buffer arriving = is_last && !is_in_place ? result : sums[step % 2].slice(0, own.count);
        sending.send(team.ahead(1), leaving);
        borrowing.borrow(team.behind(1), arriving, loan);
        co_await borrowing;
        if (is_last && is_in_place)
            combine(op, loan.message(arriving), own, result);
        else
            combine(op, own, loan.message(arriving), arriving);
        loan.give_back();
        co_await sending;
        leaving = arriving;
    }
}

/// At each level a rank sends its partial sums of the other half's pieces, and receives partial sums of its own half's.
/// Needs a commutative op.
Task reduce_scatter_recursive_halving(Team team, Partition input, Buffer result, const Op& op) {
    const Halving halving(team);
    const Ranks first_half = halving.own(halving.levels() - 1);
    const Scratch memory = scratch_like(input[first_half]);
    const Partition sums = input.moved_to(memory.buffer(), first_half.first);
    Partition latest = input;

    for (int level = halving.levels() - 1; level >= 0; --level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        const Ranks sources = halves.destinations();
        const Operands operands(sources.size(), input[halves.own].count, *result.type);

        Batch batch(team);
        batch.send(halves.partner(), latest[halves.other]);
        for (int index = 0; index < sources.size(); ++index)
            batch.receive(sources.first + index, operands[index]);
        co_await batch;
        for (int index = 0; index < sources.size(); ++index) {
            combine(op, operands[index], latest[halves.own], sums[halves.own]);
            latest = sums;
        }
    }
    copy(latest[team.rank()], result);
}

Task reduce_scatter_via_allreduce(Team team, Partition input, Buffer result, const Op& op) {
    const Scratch all = scratch_like(input[all_ranks(team)]);
    co_await allreduce(team, input[all_ranks(team)], all.buffer(), op);
    copy(input.moved_to(all.buffer(), 0)[team.rank()], result);
}

} // namespace

Task reduce_scatter(const Team& team, const Partition& input, const Buffer& result, const Op& op) {
    // In none of these cases does allreduce use Rabenseifner's algorithm, which would call this again.
    if (team.size() == 1 || !op.is_commutative() || team.hosts() ||
        prefers_linear(team, input[all_ranks(team)].bytes()))
        return reduce_scatter_via_allreduce(team, input, result, op);
    if (team.size() <= 3 || mean_bytes(team, input) >= tunables.coll_ring_bytes)
        return reduce_scatter_ring(team, input, result, op);
    return reduce_scatter_recursive_halving(team, input, result, op);
}

Task reduce_scatter_in_place(Team team, Partition input, const Op& op) {
    const Scratch result = scratch_like(input[team.rank()]);
    co_await reduce_scatter(team, input, result.buffer(), op);
    copy(result.buffer(), input[all_ranks(team)]);
}

} // namespace cohort::coll
