#include "coll/flags.hpp"

#include "coll/combining_tree.hpp"
#include "registry/counters.hpp"
#include "registry/settings.hpp"

namespace cohort::coll {
namespace {

Task by_messages(const Team& team, const Buffer& input, const Buffer& result, const Op* op) {
    return op ? allreduce_by_messages(team, input, result, *op) : barrier_by_messages(team);
}

/// The same for all members, whatever their datatypes. Any rank may apply the operation to others' operands, so it must
/// not be the program's own. The pairs of a value and its location have padding.
bool fits_flags(const Buffer& input, const Op& op) {
    return input.bytes() <= std::min(CombiningTree::most_bytes, tunables.coll_short_bytes) && op.is_predefined() &&
           &op != &predefined_op(MPI_MINLOC) && &op != &predefined_op(MPI_MAXLOC);
}

/// Either all members get a tree, or none does.
Task set_up_flags(Team team) {
    Count offset = team.rank() == 0 ? CombiningTree::allocate(team.members()) : 0;
    co_await bcast(team, bytes_at(&offset, sizeof offset), 0);
    if (offset == CombiningTree::nowhere)
        co_return;
    // A profile learns from the messages who was late.
    int is_reachable = !settings().profiles() && CombiningTree::is_reachable(team.members()) ? 1 : 0;
    const Buffer vote{&is_reachable, 1, &predefined_type(MPI_INT)};
    co_await allreduce_by_messages(team, vote, vote, predefined_op(MPI_MIN));
    if (is_reachable != 0)
        team.members().flags.value = std::make_shared<CombiningTree>(team, offset);
    else if (team.rank() == 0)
        CombiningTree::abandon(offset);
}

} // namespace

Task allreduce_on_flags(Team team, Buffer input, Buffer result, const Op* op) {
    const Hosts* hosts = team.hosts();
    const Team local = hosts ? team.with(hosts->node_local) : team;
    if (local.members().flags.lookups++ == tunables.coll_flags_calls && local.size() > 1)
        co_await set_up_flags(local);

    // If the members' calls differ, messages will show how: as an error, or as a deadlock that mpirun explains.
    CombiningTree* tree = !op || fits_flags(input, *op) ? local.members().flags.value.get() : nullptr;
    bool calls_match = false;
    if (tree) {
        ++counters.collectives_on_flags;
        tree->arrive(local, input, op, /*for_leader_only=*/hosts != nullptr);
        calls_match = tree->wait(local, result, /*as_leader=*/hosts && hosts->is_leader());
    }
    if (tree && hosts && hosts->is_leader()) {
        if (calls_match)
            co_await by_messages(team.with(hosts->leaders), result, result, op);
        tree->release(result);
    }
    if (!calls_match)
        co_await by_messages(team, input, result, op);
}

} // namespace cohort::coll
