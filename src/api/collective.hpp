/// The three forms of a collective call, from one body.
///
/// A body checks the arguments and returns a Plan, which makes the algorithm's Task for a Team, any number of times. It
/// owns all that the algorithm needs, since the program may free its datatypes, its operation and its arrays of counts
/// as soon as a nonblocking call returns.
#pragma once

#include "api/entry.hpp"
#include "coll/inter.hpp"
#include "comm/communicator.hpp"
#include "comm/tracing.hpp"
#include "objects/info.hpp"
#include "p2p/request.hpp"

namespace cohort::api {

template <typename MakeTask>
struct Plan {
    Communicator& comm;
    CollectiveKind kind;
    MakeTask make_task;
    bool is_empty; ///< If so, it sends nothing, and a blocking call is over at once.
};

template <typename MakeTask>
Plan<MakeTask> plan(Communicator& comm, CollectiveKind kind, MakeTask make_task) {
    return {comm, kind, std::move(make_task), /*is_empty=*/false};
}

/// For a call in which every member of an intracommunicator has the same `amount` of data, in any unit.
template <typename MakeTask>
Plan<MakeTask> plan(Communicator& comm, CollectiveKind kind, Count amount, MakeTask make_task) {
    return {comm, kind, std::move(make_task), amount == 0 && !comm.is_inter()};
}

/// For a plan on an intercommunicator.
inline coll::inter::Teams both_groups(const Team& team, const Communicator& comm) {
    return {team, team.with(comm.peers)};
}

template <typename T>
concept Collective = requires(T plan, Team team) {
    { plan.make_task(team) } -> std::same_as<Task>;
};

template <typename MakeTask>
class CollectiveRequest final : public Request {
public:
    CollectiveRequest(Plan<MakeTask> plan, Life lifetime)
        : Request(&plan.comm, lifetime), team_(plan.comm.team(plan.kind, CallMode::nonblocking)),
          make_task_(std::move(plan.make_task)), kind_(plan.kind), is_empty_(plan.is_empty) {}

    void start() override {
        if (const Error* interruption = team_.matching().interruption_of(team_.tag())) [[unlikely]]
            return completion.record(*interruption);
        task_ = is_empty_ ? Task() : make_task_(team_);
        if (is_tracing) [[unlikely]]
            task_ = trace_collective(std::move(task_), owner->handle, kind_, CallMode::nonblocking);
        task_.start(completion);
        if (!completion.is_done())
            Alarm::note_floating_point_modes();
    }
    bool may_be_abandoned() const override { return false; }
    bool is_collective() const override { return true; }

private:
    Team team_; ///< Every start has the tag of the call that made the request, so requests may start in any order.
    MakeTask make_task_;
    Task task_;
    CollectiveKind kind_;
    bool is_empty_;
};

template <typename MakeTask>
void blocking(const Plan<MakeTask>& plan) {
    if (disruptions != 0) [[unlikely]] // One that sends nothing would not notice.
        if (const Error* revocation = plan.comm.context.user.interruption_of(0))
            throw Error(*revocation);
    if (plan.is_empty && !is_tracing) [[unlikely]]
        return;
    const Ref<Communicator> kept = &plan.comm; // Another thread may free it meanwhile.
    Task task = plan.is_empty ? Task() : plan.make_task(plan.comm.team(plan.kind, CallMode::blocking));
    if (is_tracing) [[unlikely]]
        task = trace_collective(std::exchange(task, {}), plan.comm.handle, plan.kind, CallMode::blocking);
    task.run();
}

template <typename MakeTask>
void nonblocking(Plan<MakeTask> plan, MPI_Request& result) {
    const Ref<Request> request = make<CollectiveRequest<MakeTask>>(std::move(plan), Request::Life::single);
    store_handle(result, request);
    request->start();
}

template <typename MakeTask>
void persistent(Plan<MakeTask> plan, const Info* /*hints*/, MPI_Request& result) {
    store_handle(result, make<CollectiveRequest<MakeTask>>(std::move(plan), Request::Life::persistent));
}

} // namespace cohort::api
