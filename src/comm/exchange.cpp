#include "comm/exchange.hpp"

#include "group/algebra.hpp"
#include "runtime/job.hpp"

#include <algorithm>

namespace cohort {
namespace {

/// Multiplies and folds, as in splitmix64. Every host must get the same result, which std::hash does not promise.
std::uint64_t mixed(std::uint64_t hash, std::int64_t value) {
    hash = (hash + static_cast<std::uint64_t>(value) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    return hash ^ (hash >> 29);
}

Tag tag_of(CollectiveKind kind, std::uint64_t label, const Group& group) {
    // The first two members stand for all of a regular group.
    const int telling = group.is_regular() ? std::min(group.size(), 2) : group.size();
    std::uint64_t hash = mixed(label, group.size());
    for (int rank = 0; rank < telling; ++rank)
        hash = mixed(hash, number(group[rank]));
    return static_cast<Tag>(mixed(hash, 0) >> 9 << 8) | static_cast<Tag>(kind);
}

} // namespace

Ref<Communicator> child_of(const Communicator& parent) {
    Ref<Communicator> child = make<Communicator>();
    child->error_handler = parent.error_handler;
    child->session = parent.session;
    return child;
}

Membership make_membership(Group processes, ContextIds contexts, int rank, bool host_is_oversubscribed) {
    return {std::move(processes), std::move(contexts), rank, host_is_oversubscribed, Job::get().spans_hosts()};
}

Introduction Introduction::own(const Communicator& comm, int objection) {
    const Job& job = Job::get();
    return {comm.context.id(), job.self, static_cast<std::int16_t>(objection), job.oversubscribed};
}

bool any_finds_host_oversubscribed(std::span<const Introduction> members) {
    return std::ranges::any_of(members, [](const Introduction& member) {
        return member.finds_host_oversubscribed && Job::get().is_local(member.process);
    });
}

Membership bootstrap_membership(const Group& processes) {
    const Job& job = Job::get();
    return make_membership(processes, ContextIds(ContextId::bootstrap), processes.rank_of(job.self),
                           job.oversubscribed_says_mpirun);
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
    std::uint64_t hash = 0;
    for (const char character : label)
        hash = mixed(hash, static_cast<unsigned char>(character));
    return tag_of(kind, hash, group);
}

Tag labelled_tag(CollectiveKind kind, int label, const Group& group) {
    return tag_of(kind, mixed(0, label), group);
}

Assembly::Assembly(Communicator& comm, CollectiveKind kind, Pace pace) : Assembly(comm, comm.team(kind, pace)) {}

Assembly::Assembly(const Communicator& comm, const Team& local) : comm_(comm), team_(local) {
    if (!comm.is_inter())
        return;
    const bool local_leads = comm.local.processes[0] < comm.peers.processes[0];
    const Membership& first = local_leads ? comm.local : comm.peers;
    const Membership& second = local_leads ? comm.peers : comm.local;
    (local_leads ? remote_start_ : local_start_) = first.size();

    const auto context_of = [&](int rank) {
        return rank < first.size() ? first.contexts[rank] : second.contexts[rank - first.size()];
    };
    both_groups_ = make_membership(union_of(first.processes, second.processes),
                                   ContextIds(first.size() + second.size(), context_of), local_start_ + comm.rank(),
                                   comm.local.host_is_oversubscribed);
    team_ = local.with(both_groups_);
}

} // namespace cohort
