#include "comm/construct.hpp"

#include "comm/exchange.hpp"
#include "comm/failures.hpp"
#include "comm/members.hpp"

#include <algorithm>

namespace cohort {
namespace {

Task fill_duplicate(Ref<Communicator> parent, Team team, Ref<Communicator> copy) {
    if (!parent->is_inter()) {
        Membership members;
        co_await exchange_context_ids(team, copy->context.id(), members);
        copy->set_members(members);
        co_return;
    }
    const UnionTeam union_team(*parent, team);
    std::vector<ContextId> ids;
    co_await gather_into(ids, union_team.team(), copy->context.id());
    copy->set_members(with_contexts(parent->local, union_team.local_part(ids)));
    copy->set_remote_members(with_contexts(parent->peers, union_team.remote_part(ids)));
}

Membership located(Membership members) {
    members.may_span_hosts = engine().processes.may_span_hosts(members.processes);
    return members;
}

Ref<Communicator> split_intercommunicator(Communicator& parent, int color, int key, const Group* within) {
    Ref<Communicator> child = child_of(parent);
    const UnionTeam union_team(parent, CollectiveKind::split);
    const std::vector<SplitEntry> entries =
        gather_from_all(union_team.team(), SplitEntry{child->context.id(), color, key});
    if (color == MPI_UNDEFINED)
        return nullptr;
    child->set_members(located(members_with_color(parent.local, union_team.local_part(entries), color, within)));
    child->set_remote_members(
        located(members_with_color(parent.peers, union_team.remote_part(entries), color, within)));
    return child->peers.size() > 0 ? child : nullptr;
}

/// The members of `group`, under the context ids that they have in `parent`.
Membership subgroup_membership(const Communicator& parent, const Group& group) {
    if (group.empty())
        return {};
    const auto context_of = [&](int rank) {
        const int parent_rank = parent.local.processes.rank_of(group[rank]);
        if (parent_rank == MPI_UNDEFINED)
            fail(MPI_ERR_GROUP, "rank {} of the group is not in {}{}", rank,
                 parent.is_inter() ? "the local group of " : "", parent.description());
        return parent.local.contexts[parent_rank];
    };
    return make_membership(group, ContextIds(group.size(), context_of),
                           group.rank_of(parent.local.processes[parent.rank()]), parent.local.host_is_oversubscribed);
}

/// Makes `child` a communicator of exactly the members of `team`.
Ref<Communicator> create_from_team(const Team& team, Ref<Communicator> child) {
    Membership members;
    exchange_context_ids(team, child->context.id(), members).run();
    child->set_members(members);
    return child;
}

} // namespace

Duplication begin_duplicate(Communicator& parent, CallMode mode) {
    const Ref<Communicator> copy = child_of(parent);
    copy->topology = parent.topology;
    return {copy, fill_duplicate(&parent, parent.team(CollectiveKind::dup, mode), copy)};
}

Ref<Communicator> duplicate(Communicator& parent) {
    const auto [copy, task] = begin_duplicate(parent, CallMode::blocking);
    task.run();
    return copy;
}

Ref<Communicator> split(Communicator& parent, int color, int key, const Group* within) {
    if (parent.is_inter())
        return split_intercommunicator(parent, color, key, within);
    Ref<Communicator> child = child_of(parent);
    SplitDomain domain;
    if (within && !within->empty())
        domain = {within, engine().processes.name_of((*within)[0]).global_id()};
    Membership members;
    split_members(parent.team(CollectiveKind::split, CallMode::blocking), {child->context.id(), color, key}, domain,
                  members)
        .run();
    if (color == MPI_UNDEFINED)
        return nullptr;
    child->set_members(located(std::move(members)));
    return child;
}

Ref<Communicator> create(Communicator& parent, const Group& group) {
    if (parent.is_inter()) {
        // Neither side knows the other's group, which is just what a split finds out.
        const int rank = subgroup_membership(parent, group).rank;
        return split(parent, rank == MPI_UNDEFINED ? MPI_UNDEFINED : 0, rank);
    }
    const Team parent_team = parent.team(CollectiveKind::create, CallMode::blocking);
    const Membership members = subgroup_membership(parent, group);
    return members.rank == MPI_UNDEFINED ? nullptr : create_from_team(parent_team.with(members), child_of(parent));
}

Ref<Communicator> create_among(Communicator& parent, const Group& group, int tag) {
    const Membership members = subgroup_membership(parent, group);
    if (members.rank == MPI_UNDEFINED)
        return nullptr;
    const Tag label = labelled_tag(CollectiveKind::create_group, tag, group);
    const Team team(members, parent.context.internal, label, CallMode::blocking);
    const GroupWatch watch(team);
    return create_from_team(team, child_of(parent));
}

Ref<Communicator> create_from_group(const Group& group, std::string_view label) {
    const Membership members = bootstrap_membership(group);
    if (members.rank == MPI_UNDEFINED)
        return nullptr;
    const Tag tag = labelled_tag(CollectiveKind::create_from_group, label, group);
    Ref<Communicator> comm = make<Communicator>();
    const Team team(members, bootstrap_matching_context(), tag, CallMode::blocking);
    const GroupWatch watch(team);
    const std::vector<MemberInfo> all = gather_from_all(team, MemberInfo::own(*comm));
    note_running(all);
    bool is_oversubscribed = any_finds_host_oversubscribed(all);
    if (engine().processes.has_foreign(group)) {
        const std::vector<HostInfo> hosts = gather_from_all(team, HostInfo::own());
        for (int rank = 0; rank < group.size(); ++rank)
            engine().processes.set_host_key(group[rank], hosts[rank].key);
        is_oversubscribed |= outnumber_processors(hosts);
    }
    const ContextIds contexts(group.size(), [&](int rank) { return all[rank].context; });
    comm->set_members(make_membership(group, contexts, members.rank, is_oversubscribed));
    return comm;
}

Ref<Communicator> merge(Communicator& inter, bool high) {
    Ref<Communicator> child = child_of(inter);
    const UnionTeam union_team(inter, CollectiveKind::merge);
    const std::vector<SplitEntry> entries =
        gather_from_all(union_team.team(), SplitEntry{child->context.id(), 0, high ? 1 : 0});
    child->set_members(located(members_with_color(union_team.team().members(), entries, 0, nullptr)));
    return child;
}

} // namespace cohort
