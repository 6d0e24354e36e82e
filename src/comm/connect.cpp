#include "comm/connect.hpp"

#include "base/fields.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "comm/agreement.hpp"
#include "comm/exchange.hpp"
#include "comm/failures.hpp"
#include "comm/other_jobs.hpp"
#include "group/algebra.hpp"

#include <algorithm>
#include <climits>

namespace cohort {
namespace {

Buffer bytes_of(const std::string& text) {
    return bytes_at(text.data(), std::ssize(text));
}

/// Between leaders that know each other already.
class MessageBridge final : public Bridge {
public:
    MessageBridge(Membership peers, MatchingContext& matching, int other, Tag tag)
        : peers_(std::move(peers)), leaders_(peers_, matching, tag, CallMode::blocking), other_(other) {}

    std::string swap(const std::string& ours) override {
        std::string theirs;
        exchange(ours, theirs).run();
        return theirs;
    }

    void abandon() override {
        std::size_t their_size = 0;
        exchange_sizes(abandoned, their_size).run();
    }

private:
    static constexpr std::size_t abandoned = SIZE_MAX;

    Task exchange_sizes(std::size_t ours, std::size_t& theirs) const {
        co_await leaders_.exchange(other_, bytes_at(&ours, sizeof ours), other_, bytes_at(&theirs, sizeof theirs));
    }

    Task exchange(const std::string& ours, std::string& theirs) const {
        std::size_t their_size = 0;
        co_await exchange_sizes(ours.size(), their_size);
        if (their_size == abandoned)
            fail(MPIX_ERR_PROC_FAILED,
                 "the other group has given up, since a member has failed or has revoked its communicator");
        theirs.resize(their_size);
        co_await leaders_.exchange(other_, bytes_of(ours), other_, bytes_of(theirs));
    }

    const Membership peers_;
    const Team leaders_;
    const int other_;
};

/// The rounds of one call. Each returns an entry for every member, those of the local group first.
class Rounds {
public:
    Rounds(const Team& team, int leader, const OpenBridge& open, Meeting meeting)
        : team_(team), leader_(leader), open_(open), meeting_(meeting) {}

    template <typename Value>
    std::vector<Value> share(const Value& own) {
        std::vector<Value> all;
        gather([&] { all = gather_from_all(team_, own); });
        const std::string theirs = swap({reinterpret_cast<const char*>(all.data()), all.size() * sizeof own});
        all.resize(all.size() + theirs.size() / sizeof own);
        theirs.copy(reinterpret_cast<char*>(all.data() + team_.size()), theirs.size() / sizeof own * sizeof own);
        check_count(all.size());
        return all;
    }

    /// Shares what `attempt` returns. If it throws at any member, all members of both groups throw.
    Fields share_outcome(const std::function<std::string()>& attempt) {
        std::string own;
        const std::optional<Error> failure = try_locally(team_.members(), [&] { own = attempt(); });
        std::string ours;
        gather([&] {
            ours = gather_text(pack_fields(
                {std::to_string(failure ? failure->error_class : MPI_SUCCESS), failure ? failure->message : own}));
        });
        Fields pairs = unpack_fields(ours + swap(ours));
        check_count(pairs.size() / 2);
        Fields all(count_);
        for (std::size_t member = 0; member < count_; ++member) {
            all[member] = std::move(pairs[2 * member + 1]);
            if (const std::optional<int> error_class = number_between(pairs[2 * member], 1, INT_MAX))
                fail(*error_class, "{}{}",
                     member < static_cast<std::size_t>(team_.size()) ? "" : "in the other group: ", all[member]);
        }
        return all;
    }

    /// After the last round.
    void confirm(const Communicator& inter) const {
        if (fault_)
            throw Error(*fault_);
        if (bridge_)
            bridge_->confirm(inter);
    }

private:
    /// Runs a round's step within this group. The other leader waits for the swap that follows, whatever happens here.
    void gather(const std::function<void()>& step) {
        try {
            if (fault_)
                throw Error(*fault_);
            step();
        } catch (const Error& error) {
            if (error.is_fault() && team_.rank() == leader_ && (bridge_ || meeting_ == Meeting::arranged))
                runs_without_fault([&] { bridge().abandon(); });
            throw;
        }
    }

    Bridge& bridge() { return *(bridge_ ? bridge_ : bridge_ = open_()); }

    /// The members' texts, one after the other.
    std::string gather_text(const std::string& own) const {
        const std::vector<std::size_t> sizes = gather_from_all(team_, own.size());
        const std::size_t room = std::ranges::max(sizes);
        std::string padded(room * sizes.size(), '\0');
        own.copy(&padded[room * team_.rank()], room);
        coll::allgather(team_, bytes_of(padded)).run();
        std::string all;
        for (std::size_t rank = 0; rank < sizes.size(); ++rank)
            all.append(padded, room * rank, sizes[rank]);
        return all;
    }

    std::string swap(const std::string& ours) {
        std::string theirs;
        std::optional<Error> failure;
        try {
            if (team_.rank() == leader_)
                theirs = bridge().swap(ours);
        } catch (Error& error) {
            theirs = error.message;
            failure = std::move(error);
        }
        std::array<Count, 2> outline{failure ? failure->error_class : MPI_SUCCESS, std::ssize(theirs)};
        try {
            coll::bcast(team_, bytes_at(&outline, sizeof outline), leader_).run();
            theirs.resize(outline[1]);
            coll::bcast(team_, bytes_of(theirs), leader_).run();
        } catch (Error& error) {
            if (!error.is_fault() || team_.rank() != leader_)
                throw;
            fault_ = std::move(error);
        }
        if (outline[0] != MPI_SUCCESS)
            throw Error(static_cast<int>(outline[0]), std::move(theirs));
        return theirs;
    }

    void check_count(std::size_t count) {
        if (count <= static_cast<std::size_t>(team_.size()) || (count_ != 0 && count != count_))
            fail(MPI_ERR_OTHER, "the other group's leader has sent a malformed message");
        count_ = count;
    }

    const Team& team_;
    const int leader_;
    const OpenBridge& open_;
    const Meeting meeting_;
    std::optional<Error> fault_;     ///< The leader keeps it until it knows whether the other expects a further round.
    std::unique_ptr<Bridge> bridge_; ///< Only at the leader.
    std::size_t count_ = 0;          ///< Of the members of both groups.
};

Membership membership_of(std::span<const MemberInfo> members, int own_rank, bool host_is_oversubscribed) {
    std::vector<ProcessId> processes(members.size());
    std::ranges::transform(members, processes.begin(), [](const MemberInfo& member) {
        return engine().processes.id_of(member.process.global_id());
    });
    const ContextIds contexts(static_cast<int>(members.size()), [&](int rank) { return members[rank].context; });
    return make_membership(Group::adopt(std::move(processes)), contexts, own_rank, host_is_oversubscribed);
}

void set_groups(Communicator& inter, const Team& team, std::span<const MemberInfo> members, bool outnumber_processors) {
    note_running(members);
    const bool oversubscribed = outnumber_processors || any_finds_host_oversubscribed(members);
    inter.set_members(membership_of(members.first(team.size()), team.rank(), oversubscribed));
    inter.set_remote_members(membership_of(members.subspan(team.size()), MPI_UNDEFINED, oversubscribed));
    check_disjoint(inter.local.processes, inter.peers.processes);
}

std::string describe_self(std::span<const HostInfo> hosts) {
    const auto is_remote = [](const HostInfo& host) { return host.key != engine().processes.own_host_key(); };
    engine().open_to_other_jobs(std::ranges::any_of(hosts, is_remote));
    static const std::uint64_t incarnation = random_bits();
    return pack_fields({engine().job.host_name, engine().transports.address(), std::to_string(incarnation)});
}

void take_note_of(const MemberInfo& member, HostKey host, std::string_view description) {
    ProcessTable& processes = engine().processes;
    const auto [job, rank] = member.process;
    if (job == engine().job.id)
        return processes.set_host_key(processes.id_of(member.process.global_id()), host);
    const Fields fields = unpack_fields(description, 3);
    introduce(member.process, member.job_size, {host, fields[0], fields[1], fields[2]});
}

/// Makes the connections through which each job will notice the death of another. A member that only waited would have
/// none, so each first sends to the next.
Task make_first_contact(Team team) {
    expect_running(team.members().processes[team.ahead(1)]);
    co_await team.exchange_empty(team.ahead(1), team.behind(1));
    int token = 0;
    const Buffer buffer{&token, 1, &predefined_type(MPI_INT)};
    co_await coll::reduce(team, buffer, buffer, predefined_op(MPI_MAX), 0);
    co_await coll::bcast(team, buffer, 0);
}

/// No member sends to another before the last round has shown that all know all, since it would be ignored.
void meet_other_jobs(Communicator& inter, const Team& team, Rounds& rounds, std::span<const MemberInfo> members) {
    const std::vector<HostInfo> hosts = rounds.share(HostInfo::own());
    const Fields descriptions = rounds.share_outcome([&] { return describe_self(hosts); });
    rounds.share_outcome([&] {
        for (std::size_t index = 0; index < members.size(); ++index)
            take_note_of(members[index], hosts[index].key, descriptions[index]);
        set_groups(inter, team, members, outnumber_processors(hosts));
        review_other_jobs();
        return "";
    });
    rounds.confirm(inter);
    runs_without_fault([&] { make_first_contact(UnionTeam(inter, CollectiveKind::connect).team()).run(); });
}

Ref<Communicator> create_intercomm(Ref<Communicator> inter, const Team& team, int leader, const OpenBridge& open,
                                   Meeting meeting) {
    Rounds rounds(team, leader, open, meeting);
    const std::vector<MemberInfo> members = rounds.share(MemberInfo::own(*inter));
    if (std::ranges::all_of(members, [](const MemberInfo& member) { return member.process.job == engine().job.id; })) {
        set_groups(*inter, team, members, /*outnumber_processors=*/false);
        rounds.confirm(*inter);
    } else {
        meet_other_jobs(*inter, team, rounds, members);
    }
    return inter;
}

} // namespace

void check_disjoint(const Group& local, const Group& remote) {
    if (const Group common = intersection(local, remote); !common.empty())
        fail(MPI_ERR_GROUP, "rank {} of the local group is in the remote group too, but the two must be disjoint",
             local.rank_of(common[0]));
}

std::unique_ptr<Bridge> bridge_over_comm(Communicator& peer_comm, int remote_leader, int tag) {
    return std::make_unique<MessageBridge>(peer_comm.peers, peer_comm.context.internal, remote_leader,
                                           labelled_tag(CollectiveKind::bridge, tag));
}

std::unique_ptr<Bridge> bridge_to_group(const Group& remote_group, int remote_leader, std::string_view label) {
    return std::make_unique<MessageBridge>(bootstrap_membership(remote_group), bootstrap_matching_context(),
                                           remote_leader, labelled_tag(CollectiveKind::bridge, label));
}

Ref<Communicator> connect(Communicator& local, int leader, const OpenBridge& open, Meeting meeting) {
    return create_intercomm(child_of(local), local.team(CollectiveKind::connect, CallMode::blocking), leader, open,
                            meeting);
}

Ref<Communicator> connect(const Group& local, int leader, const OpenBridge& open, std::string_view label) {
    const Membership members = bootstrap_membership(local);
    const Team team(members, bootstrap_matching_context(), labelled_tag(CollectiveKind::connect, label, local),
                    CallMode::blocking);
    const GroupWatch watch(team);
    return create_intercomm(make<Communicator>(), team, leader, open, Meeting::arranged);
}

} // namespace cohort
