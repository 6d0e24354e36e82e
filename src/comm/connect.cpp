#include "comm/connect.hpp"

#include "comm/exchange.hpp"
#include "group/algebra.hpp"

#include <algorithm>

namespace cohort {
namespace {

Task exchange_between_leaders(Team leaders, int other, std::vector<MemberInfo>& ours, std::vector<MemberInfo>& theirs) {
    std::size_t our_size = ours.size();
    std::size_t their_size = 0;
    co_await leaders.exchange(other, bytes_at(&our_size, sizeof our_size), other,
                              bytes_at(&their_size, sizeof their_size));
    theirs.resize(their_size);
    co_await leaders.exchange(other, bytes_of(ours), other, bytes_of(theirs));
}

Task bcast_remote_members(Team team, int leader, std::vector<MemberInfo>& theirs) {
    std::size_t size = theirs.size();
    co_await coll::bcast(team, bytes_at(&size, sizeof size), leader);
    theirs.resize(size);
    co_await coll::bcast(team, bytes_of(theirs), leader);
}

Membership membership_of(const std::vector<MemberInfo>& members, int own_rank, bool host_is_oversubscribed) {
    std::vector<ProcessId> processes(members.size());
    std::ranges::transform(members, processes.begin(),
                           [](const MemberInfo& member) { return engine().processes.id_of(member.process); });
    note_running(members);
    const ContextIds contexts(static_cast<int>(members.size()), [&](int rank) { return members[rank].context; });
    return make_membership(Group::adopt(std::move(processes)), contexts, own_rank, host_is_oversubscribed);
}

Ref<Communicator> create_intercomm(Ref<Communicator> inter, const Team& team, int leader,
                                   const LeaderArguments& arguments) {
    const int argument_error = arguments.argument_error ? arguments.argument_error->error_class : MPI_SUCCESS;
    std::vector<MemberInfo> ours = gather_from_all(team, MemberInfo::own(*inter, argument_error));
    if (arguments.argument_error)
        throw Error(*arguments.argument_error);
    if (ours[leader].argument_error != MPI_SUCCESS)
        fail(ours[leader].argument_error, "the local leader, rank {}, was given a bad argument", leader);

    std::vector<MemberInfo> theirs;
    if (team.rank() == leader) {
        const Team leaders(arguments.peers, *arguments.matching, arguments.tag, CallMode::blocking);
        exchange_between_leaders(leaders, arguments.remote_leader, ours, theirs).run();
    }
    bcast_remote_members(team, leader, theirs).run();

    const bool oversubscribed = any_finds_host_oversubscribed(ours) || any_finds_host_oversubscribed(theirs);
    inter->set_members(membership_of(ours, team.rank(), oversubscribed));
    inter->set_remote_members(membership_of(theirs, MPI_UNDEFINED, oversubscribed));
    check_disjoint(inter->local.processes, inter->peers.processes);
    return inter;
}

} // namespace

void check_disjoint(const Group& local, const Group& remote) {
    if (const Group common = intersection(local, remote); !common.empty())
        fail(MPI_ERR_GROUP, "rank {} of the local group is in the remote group too, but the two must be disjoint",
             local.rank_of(common[0]));
}

LeaderArguments leader_arguments_for_comm(Communicator& peer_comm, int remote_leader, int tag) {
    return {
        peer_comm.peers, &peer_comm.context.internal, remote_leader, labelled_tag(CollectiveKind::connect, tag), {}};
}

LeaderArguments leader_arguments_for_group(const Group& remote_group, int remote_leader, std::string_view label) {
    return {bootstrap_membership(remote_group),
            &bootstrap_matching_context(),
            remote_leader,
            labelled_tag(CollectiveKind::connect, label),
            {}};
}

Ref<Communicator> connect(Communicator& local, int leader, const LeaderArguments& arguments) {
    return create_intercomm(child_of(local), local.team(CollectiveKind::connect, CallMode::blocking), leader,
                            arguments);
}

Ref<Communicator> connect(const Group& local, int leader, const LeaderArguments& arguments, std::string_view label) {
    const Membership members = bootstrap_membership(local);
    const Team team(members, bootstrap_matching_context(), labelled_tag(CollectiveKind::connect, label, local),
                    CallMode::blocking);
    return create_intercomm(make<Communicator>(), team, leader, arguments);
}

} // namespace cohort
