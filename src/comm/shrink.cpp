#include "comm/shrink.hpp"

#include "comm/recovery.hpp"

#include <algorithm>

namespace cohort {
namespace {

/// Those of `group`, whose ranks in the agreement begin at `first`, that have given a context and have not failed.
Membership survivors_of(const Membership& group, int first, const Ballot& decision) {
    std::vector<ProcessId> processes;
    std::vector<ContextId> ids;
    for (int rank = 0; rank < group.size(); ++rank) {
        const std::optional<ContextId> id = decision.context_of(first + rank);
        if (id && !std::ranges::binary_search(decision.failed, first + rank)) {
            processes.push_back(group.processes[rank]);
            ids.push_back(*id);
        }
    }
    if (processes.empty())
        fail(MPIX_ERR_PROC_FAILED, "no member of the remote group is left");
    const Group survivors = Group::adopt(std::move(processes));
    return make_membership(survivors, ContextIds(survivors.size(), [&](int rank) { return ids[rank]; }),
                           survivors.rank_of(engine().self), group.host_is_oversubscribed);
}

} // namespace

void start_agreement(Communicator& comm, int& flag, Completion& completion) {
    Recovery& recovery = Recovery::of(comm);
    const std::size_t own_group = recovery.groups().local_start() == 0 ? 0 : 1;
    Ballot own;
    own.flags.at(own_group) = flag;
    recovery.agree(std::move(own), completion, [&, own_group](const Ballot& decision) {
        flag = decision.flags.at(comm.is_inter() ? 1 - own_group : own_group);
        for (const int rank : decision.failed)
            if (!std::ranges::binary_search(decision.acknowledged, rank))
                fail(MPIX_ERR_PROC_FAILED, "{}, and not all members have acknowledged that",
                     recovery.failure_of(rank).message);
    });
}

Ref<Communicator> start_shrinking(Communicator& comm, Completion& completion) {
    Recovery& recovery = Recovery::of(comm);
    Ref<Communicator> child = child_of(comm);
    child->set_provisional_members(comm);
    Ballot own;
    own.contexts.push_back({recovery.members().rank, recovery.members().rank + 1, child->context.id()});
    recovery.agree(std::move(own), completion, [&, child](const Ballot& decision) {
        const Membership local = survivors_of(comm.local, recovery.groups().local_start(), decision);
        if (!comm.is_inter())
            return child->set_members(local);
        const Membership remote = survivors_of(comm.peers, recovery.groups().remote_start(), decision);
        child->set_members(local);
        child->set_remote_members(remote);
    });
    return child;
}

} // namespace cohort
