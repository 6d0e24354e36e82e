#include "coll/reduction.hpp"

namespace cohort::coll {
namespace {

/// At each level the halves exchange their totals, and the upper half combines the lower one's into its results.
Task scan_recursive_doubling(Team team, Buffer input, Buffer result, const Op& op, Prefix prefix) {
    const Halving halving(team);
    const int last_level = halving.levels() - 1;
    const Scratch operand = scratch_like(input);
    const Scratch memory_of_total = last_level > 0 ? scratch_like(input) : Scratch();
    Buffer total = input;
    bool has_result = prefix == Prefix::inclusive;
    if (has_result)
        copy(input, result);

    Batch batch(team);
    for (int level = 0; level <= last_level; ++level) {
        const Halves halves = halving[level];
        if (halves.other.empty())
            continue;
        // After the last level, nobody needs a total.
        const bool is_upper = halves.other_is_lower();
        if (level < last_level || !is_upper)
            for (int rank = halves.destinations().first; rank < halves.destinations().end; ++rank)
                batch.send(rank, total);
        if (level < last_level || is_upper)
            batch.receive_last(halves.partner(), operand.buffer());
        co_await batch;

        if (level < last_level) { // First, since the result may overwrite the input.
            combine(op, is_upper ? operand.buffer() : total, is_upper ? total : operand.buffer(),
                    memory_of_total.buffer());
            total = memory_of_total.buffer();
        }
        if (is_upper && std::exchange(has_result, true))
            combine(op, operand.buffer(), result, result);
        else if (is_upper)
            copy(operand.buffer(), result);
    }
}

Task scan_segmented(Team team, Buffer input, Buffer result, const Op& op, Prefix prefix) {
    const Count length = segment_length(*input.type);
    for (Count first = 0; first < input.count; first += length)
        co_await scan_recursive_doubling(team, segment_of(input, first, length), segment_of(result, first, length), op,
                                         prefix);
}

/// The leaders compute the total of all earlier hosts, which is the left operand for each result of a node-local scan.
Task scan_hierarchical(Team team, const Hosts& hosts, Buffer input, Buffer result, const Op& op, Prefix prefix) {
    const Team node_local = team.with(hosts.node_local);
    const Scratch memory = scratch_like(input);
    const Buffer earlier = memory.buffer();
    co_await reduce(node_local, input, earlier, op, 0);
    if (hosts.is_leader())
        co_await scan(team.with(hosts.leaders), earlier, earlier, op, Prefix::exclusive);
    co_await scan(node_local, input, result, op, prefix);
    if (hosts.own_host() == 0)
        co_return;
    co_await bcast(node_local, earlier, 0);
    if (prefix == Prefix::exclusive && hosts.is_leader())
        copy(earlier, result);
    else
        combine(op, earlier, result, result);
}

} // namespace

Task scan(const Team& team, const Buffer& input, const Buffer& result, const Op& op, Prefix prefix) {
    if (const Hosts* hosts = team.hosts(); hosts && hosts->keeps_rank_order)
        return scan_hierarchical(team, *hosts, input, result, op, prefix);
    if (input.bytes() > tunables.coll_segment_bytes)
        return scan_segmented(team, input, result, op, prefix);
    return scan_recursive_doubling(team, input, result, op, prefix);
}

} // namespace cohort::coll
