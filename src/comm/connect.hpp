/// Joining two groups in an intercommunicator.
///
/// Only one member of each group, its leader, knows how to reach the other group. Each leader gathers its group's
/// context ids, swaps them with the other leader, and broadcasts what it got.
#pragma once

#include "comm/communicator.hpp"

#include <optional>
#include <string_view>

namespace cohort {

/// The arguments that are significant only at the local leader. The other members leave them empty.
struct LeaderArguments {
    Membership peers;
    MatchingContext* matching = nullptr;
    int remote_leader = MPI_PROC_NULL; ///< Among `peers`.
    Tag tag = 0;
    /// What is wrong with the leader's arguments. All members fail with it, instead of waiting for the leader.
    std::optional<Error> argument_error;
};

/// Fails unless the groups have no member in common.
void check_disjoint(const Group& local, const Group& remote);

LeaderArguments leader_arguments_for_comm(Communicator& peer_comm, int remote_leader, int tag);
LeaderArguments leader_arguments_for_group(const Group& remote_group, int remote_leader, std::string_view label);

Ref<Communicator> connect(Communicator& local, int leader, const LeaderArguments& arguments);

/// `local` has this process in it. The result has no session and no error handler yet.
Ref<Communicator> connect(const Group& local, int leader, const LeaderArguments& arguments, std::string_view label);

} // namespace cohort
