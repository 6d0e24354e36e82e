#include "comm/disconnect.hpp"

#include "coll/hosts.hpp"
#include "comm/exchange.hpp"
#include "comm/failures.hpp"
#include "comm/other_jobs.hpp"
#include "p2p/operations.hpp"
#include "p2p/receive.hpp"
#include "p2p/request.hpp"
#include "p2p/send.hpp"

#include <set>

namespace cohort {
namespace {

/// The ranks of a team that are in this process's job, and the first rank of each other job.
struct RanksByJob {
    explicit RanksByJob(const Membership& members) {
        std::set<JobId> seen;
        for (int rank = 0; rank < members.size(); ++rank) {
            if (const JobId job = engine().processes.name_of(members.processes[rank]).job; job == engine().job.id)
                own.push_back(rank);
            else if (seen.insert(job).second)
                other_leaders.push_back(rank);
        }
    }

    std::vector<int> own;
    std::vector<int> other_leaders;
};

/// Tells the leaders that this job has arrived, and waits until each has said so too, has finalized or has failed.
void meet_leaders(const Membership& members, std::span<const int> leaders, MatchingContext& matching, Tag tag) {
    std::vector<ScopedCompletion> completions(leaders.size());
    for (auto completion = completions.begin(); const int rank : leaders) {
        const ProcessId leader = members.processes[rank];
        const Pattern pattern{number(engine().processes.name_of(leader).global_id()), tag};
        start_receive(matching, pattern, no_data(), *completion, nullptr);
        start_send({leader, number(engine().global_self), internal_matching_id(members.contexts[rank]), tag, &matching},
                   no_data(), *completion++);
    }
    for (auto completion = completions.begin(); const int rank : leaders) {
        const Peer& leader = engine().processes.peer(members.processes[rank]);
        wait_until([&] { return completion->is_done() || leader.state() == Peer::State::finalized; });
        ++completion;
    }
}

/// A barrier in which only the leaders depend on other jobs, so that no rank waits for one that has given up.
void barrier_across_jobs(const Team& team, MatchingContext& matching) {
    const Membership& all = team.members();
    const RanksByJob ranks(all);
    const Membership own_job = subset(all, ranks.own);
    coll::barrier_by_messages(team.with(own_job)).run();
    if (own_job.rank == 0)
        meet_leaders(all, ranks.other_leaders, matching, collective_tag(CollectiveKind::disconnect));
    coll::barrier_by_messages(team.with(own_job)).run();
}

} // namespace

void disconnect(Communicator& comm) {
    Request::wait_for_abandoned([&](const Request& request) { return request.owner.get() == &comm; });
    const UnionTeam union_team(comm, CollectiveKind::disconnect);
    if (comm.spans_jobs) { // Before any other job can leave the barrier, and then end as it likes.
        comm.is_disconnected = true;
        note_disconnect(comm);
    }
    runs_without_fault([&] { // After one, no member depends on another's messages anyway.
        if (comm.spans_jobs)
            barrier_across_jobs(union_team.team(), comm.context.internal);
        else
            coll::barrier_by_messages(union_team.team()).run();
    });
    start_closing(comm);
    wait_until_closed(comm);
}

} // namespace cohort
