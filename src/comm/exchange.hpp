/// The exchange of context ids, which all communicator constructors share.
///
/// Each member first makes its context, and then sends its id to the others in the one allgather that they need anyway.
/// So there is no agreement protocol, no retry and no limit on ids, and threads may construct communicators
/// concurrently.
#pragma once

#include "coll/collectives.hpp"
#include "comm/communicator.hpp"

#include <span>
#include <string_view>
#include <vector>

namespace cohort {

/// A communicator with no members yet, but with the session and the error handler of `parent`.
Ref<Communicator> child_of(const Communicator& parent);

/// `rank` is that of this process in `processes`, or MPI_UNDEFINED. The members on this host must agree on
/// `host_is_oversubscribed`.
Membership make_membership(Group processes, ContextIds contexts, int rank, bool host_is_oversubscribed);

/// What each member contributes to the allgather that makes a communicator with no parent.
struct MemberInfo {
    static MemberInfo own(const Communicator& comm);

    ContextId context;
    ProcessName process;
    std::int32_t job_size;
    std::int32_t finds_host_oversubscribed;
};
static_assert(std::has_unique_object_representations_v<MemberInfo>);

/// What each member adds in a second allgather if they are of several jobs, which no launcher has described together.
struct HostInfo {
    static HostInfo own();

    HostKey key;
    std::int64_t processors;
};

/// Whether more of `members` are on this host than it has processors for them.
bool outnumber_processors(std::span<const HostInfo> members);

/// Tells the launcher that these have taken part, so that the addresses which they have published are current.
void note_running(std::span<const MemberInfo> members);

/// Whether any of `members` that is on this host finds it oversubscribed.
bool any_finds_host_oversubscribed(std::span<const MemberInfo> members);

/// The members of a group that has no communicator yet, addressed through the bootstrap context that every process has.
Membership bootstrap_membership(const Group& processes);
MatchingContext& bootstrap_matching_context();

/// The tag of a call that is identified by the program's own tag or stringtag, and not by its position in the sequence
/// of collectives. The group is part of it, so that members who disagree about the group wait for each other instead of
/// building inconsistent communicators.
Tag labelled_tag(CollectiveKind kind, std::string_view label, const Group& group = {});
Tag labelled_tag(CollectiveKind kind, int label, const Group& group = {});

/// A team of the union of a communicator's groups. The groups of an intercommunicator follow each other, in an order on
/// which both sides agree.
class UnionTeam {
public:
    /// Counts as the next collective call on `comm`, which must outlive it.
    UnionTeam(Communicator& comm, CollectiveKind kind, CallMode mode = CallMode::blocking);
    /// The same, for a call that has been counted already.
    UnionTeam(const Communicator& comm, const Team& local);
    UnionTeam(const UnionTeam&) = delete;
    UnionTeam& operator=(const UnionTeam&) = delete;

    const Team& team() const { return team_; }
    /// The team's rank for the first member of each group.
    int local_start() const { return local_start_; }
    int remote_start() const { return remote_start_; }

    /// The parts of a list, with one entry for each of the team, that belong to the local and to the remote group.
    template <typename T>
    std::span<const T> local_part(const std::vector<T>& all) const {
        return std::span(all).subspan(local_start_, comm_.local.size());
    }
    template <typename T>
    std::span<const T> remote_part(const std::vector<T>& all) const {
        return std::span(all).subspan(remote_start_, comm_.peers.size());
    }

private:
    const Communicator& comm_;
    Membership both_groups_;
    Team team_;
    int local_start_ = 0;
    int remote_start_ = 0;
};

/// An allgather of one value from each rank into `all`.
template <typename T>
Task gather_into(std::vector<T>& all, const Team& team, const T& own) {
    all.resize(team.size());
    all[team.rank()] = own;
    return coll::allgather(team, bytes_of(all));
}

template <typename T>
std::vector<T> gather_from_all(const Team& team, const T& own) {
    std::vector<T> all;
    gather_into(all, team, own).run();
    return all;
}

/// The same processes as `members`, under other context ids.
Membership with_contexts(const Membership& members, std::span<const ContextId> ids);

} // namespace cohort
