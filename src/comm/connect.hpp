/// Joining two groups in an intercommunicator.
///
/// Only one member of each group, its leader, knows how to reach the other group. In each round the groups gather
/// something from their members, and the leaders swap that and broadcast what they got. One round, of context ids, is
/// all that the processes of one job need. Those of several go on with their hosts, their addresses and their errors.
#pragma once

#include "comm/communicator.hpp"

#include <functional>
#include <string_view>

namespace cohort {

/// What joins the two leaders.
class Bridge {
public:
    virtual ~Bridge() = default;

    /// Returns what the other leader has passed.
    virtual std::string swap(const std::string& ours) = 0;
    /// In place of the next swap, when a member of this group has failed. Makes the other leader's swap throw.
    virtual void abandon() {}

    /// Called after the last round. From then on, a failure of the other group is not an error of this call.
    virtual void confirm(const Communicator& /*inter*/) {}
};

/// Called at the leader alone. If it or its bridge throws, all members fail with that error.
using OpenBridge = std::function<std::unique_ptr<Bridge>()>;

/// Fails unless the groups have no member in common.
void check_disjoint(const Group& local, const Group& remote);

std::unique_ptr<Bridge> bridge_over_comm(Communicator& peer_comm, int remote_leader, int tag);
std::unique_ptr<Bridge> bridge_to_group(const Group& remote_group, int remote_leader, std::string_view label);

/// Whether the other group counts on this very call, and so must be told if it fails before the bridge is open. At a
/// port it does not: the next attempt serves it as well.
enum class Meeting : std::uint8_t { arranged, at_port };

Ref<Communicator> connect(Communicator& local, int leader, const OpenBridge& open, Meeting meeting = Meeting::at_port);

/// `local` has this process in it. The result has no session and no error handler yet.
Ref<Communicator> connect(const Group& local, int leader, const OpenBridge& open, std::string_view label);

} // namespace cohort
