#include "comm/exchange.hpp"

#include "base/hash.hpp"
#include "engine/engine.hpp"
#include "group/algebra.hpp"
#include "registry/settings.hpp"

#include <algorithm>

namespace cohort {
namespace {

Tag tag_of(CollectiveKind kind, std::uint64_t label, const Group& group) {
    const ProcessTable& processes = engine().processes;
    // The first two members stand for all of a regular group within one job, which is regular in every process's table.
    const bool is_regular = group.size() > 2 && group.is_regular() &&
                            processes.name_of(group[0]).job == processes.name_of(group[group.size() - 1]).job;
    std::uint64_t hash = hash_combine(label, group.size());
    for (int rank = 0; rank < (is_regular ? 2 : group.size()); ++rank) {
        const ProcessName name = processes.name_of(group[rank]);
        hash = hash_combine(hash_combine(hash, static_cast<std::uint32_t>(name.job)), name.rank);
    }
    return collective_tag(kind, hash);
}

} // namespace

Ref<Communicator> child_of(const Communicator& parent) {
    Ref<Communicator> child = make<Communicator>();
    child->error_handler = parent.error_handler;
    child->session = parent.session;
    return child;
}

Membership make_membership(Group processes, ContextIds contexts, int rank, bool host_is_oversubscribed) {
    const bool may_span_hosts = engine().processes.may_span_hosts(processes);
    return {std::move(processes), std::move(contexts), rank, host_is_oversubscribed, may_span_hosts};
}

MemberInfo MemberInfo::own(const Communicator& comm) {
    const Job& job = engine().job;
    return {comm.context.id(), job.self(), job.size, job.oversubscribed};
}

HostInfo HostInfo::own() {
    const bool counts_processors = !settings().oversubscribed.has_value();
    return {engine().processes.own_host_key(), counts_processors ? engine().job.processors : INT64_MAX};
}

bool outnumber_processors(std::span<const HostInfo> members) {
    std::int64_t count = 0;
    std::int64_t processors = 0;
    for (const HostInfo& member : members) {
        if (member.key == engine().processes.own_host_key()) {
            ++count;
            processors = std::max(processors, member.processors);
        }
    }
    return count > processors;
}

void note_running(std::span<const MemberInfo> members) {
    for (const MemberInfo& member : members)
        if (member.process.job == engine().job.id)
            engine().launcher.note_running(member.process);
}

bool any_finds_host_oversubscribed(std::span<const MemberInfo> members) {
    const ProcessTable& processes = engine().processes;
    return std::ranges::any_of(members, [&](const MemberInfo& member) {
        return member.finds_host_oversubscribed && processes.is_local(processes.id_of(member.process.global_id()));
    });
}

Membership bootstrap_membership(const Group& processes) {
    const ContextIds contexts(ContextId::bootstrap);
    const int rank = processes.rank_of(engine().self);
    if (engine().processes.has_foreign(
            processes)) // They have yet to agree on their hosts, so they use flat algorithms.
        return {processes, contexts, rank};
    return make_membership(processes, contexts, rank, engine().job.oversubscribed_for_all);
}

MatchingContext& bootstrap_matching_context() {
    return *Context::find(internal_matching_id(ContextId::bootstrap));
}

Membership with_contexts(const Membership& members, std::span<const ContextId> ids) {
    Membership result = members;
    result.contexts = ContextIds(members.size(), [&](int rank) { return ids[rank]; });
    return result;
}

Tag labelled_tag(CollectiveKind kind, std::string_view label, const Group& group) {
    return tag_of(kind, hash_of(label), group);
}

Tag labelled_tag(CollectiveKind kind, int label, const Group& group) {
    return tag_of(kind, hash_combine(0, label), group);
}

UnionTeam::UnionTeam(Communicator& comm, CollectiveKind kind, CallMode mode) : UnionTeam(comm, comm.team(kind, mode)) {}

UnionTeam::UnionTeam(const Communicator& comm, const Team& local) : comm_(comm), team_(local) {
    if (!comm.is_inter())
        return;
    const ProcessTable& processes = engine().processes;
    const bool local_is_first = processes.name_of(comm.local.processes[0]) < processes.name_of(comm.peers.processes[0]);
    const Membership& first = local_is_first ? comm.local : comm.peers;
    const Membership& second = local_is_first ? comm.peers : comm.local;
    (local_is_first ? remote_start_ : local_start_) = first.size();

    const auto context_of = [&](int rank) {
        return rank < first.size() ? first.contexts[rank] : second.contexts[rank - first.size()];
    };
    both_groups_ = make_membership(union_of(first.processes, second.processes),
                                   ContextIds(first.size() + second.size(), context_of), local_start_ + comm.rank(),
                                   comm.local.host_is_oversubscribed);
    team_ = local.with(both_groups_);
}

} // namespace cohort
