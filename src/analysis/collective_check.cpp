#include "analysis/collective_check.hpp"

#include "coll/collectives.hpp"

namespace cohort::analysis {
namespace {

using Common = CollectiveCall::Common;

/// A large-count form matches the plain one.
std::string_view function_of(const Common& call) {
    const std::string_view name = call.place.function.view();
    return name.ends_with("_c") ? name.substr(0, name.size() - 2) : name;
}

/// One side of a report.
struct Side {
    ProcessId process;
    const Common& call;

    std::string describe(std::string_view detail) const {
        return fmt::format("{} calls {}{}", engine().processes.describe(process), call.place.describe(), detail);
    }
};

std::string name_of(const Communicator& comm) {
    return comm.name.empty() ? fmt::format("a communicator of {}", comm.size()) : comm.name;
}

void compare(const Communicator& comm, const Side& first, const Side& second) {
    const auto expect_same = [&](bool is_same, std::string_view what, const auto& detail) {
        if (!is_same)
            report_misuse(fmt::format("the {} on {} differ: {}, but {}", what, name_of(comm),
                                      first.describe(detail(first.call)), second.describe(detail(second.call))));
    };
    const Common& one = first.call;
    const Common& other = second.call;
    expect_same(function_of(one) == function_of(other), "collectives", [](const Common&) { return ""; });
    // Between two groups, one names the root by its rank and the other with MPI_ROOT and MPI_PROC_NULL.
    expect_same(one.root == other.root || (comm.is_inter() && std::min(one.root, other.root) < 0),
                "roots of a collective", [](const Common& call) { return fmt::format(" with root {}", call.root); });
    expect_same(one.op.view() == other.op.view() || one.op.view().empty() || other.op.view().empty(),
                "operations of a collective",
                [](const Common& call) { return fmt::format(" with {}", call.op.view()); });
    expect_same(one.data.agrees_with(other.data), "types or counts of a collective",
                [](const Common& call) { return fmt::format(" with {}", call.data.describe()); });
}

Task compare_with_neighbour(Team team, const Communicator& comm, const Common& own, int to, int from) {
    Common theirs;
    co_await team.exchange(to, bytes_at(&own, sizeof own), from, bytes_at(&theirs, sizeof theirs));
    if (from != MPI_PROC_NULL)
        compare(comm, {team.members().processes[from], theirs}, {engine().self, own});
}

Task compare_blocks(Team team, const Communicator& comm, const CollectiveCall& call) {
    std::vector<Common> sent(call.outgoing.size(), call.common);
    std::vector<Common> received(call.incoming.size());
    Batch batch(team);
    for (std::size_t index = 0; index < received.size(); ++index)
        batch.receive(call.incoming[index].rank, bytes_at(&received[index], sizeof(Common)));
    for (std::size_t index = 0; index < sent.size(); ++index) {
        sent[index].data = call.outgoing[index].data;
        batch.send(call.outgoing[index].rank, bytes_at(&sent[index], sizeof(Common)));
    }
    co_await batch;
    for (std::size_t index = 0; index < received.size(); ++index) {
        const auto& [rank, expected] = call.incoming[index];
        const Side sender{team.members().processes[rank], received[index]};
        // Where the calls differ in more, two neighbours say so.
        if (function_of(sender.call) == function_of(call.common) && sender.call.root == call.common.root &&
            !sender.call.data.agrees_with(expected))
            report_misuse(fmt::format(
                "the types or counts of a collective on {} differ: {}, but {}", name_of(comm),
                sender.describe(
                    fmt::format(" and sends {} to rank {}", sender.call.data.describe(), engine().job.rank)),
                Side{engine().self, call.common}.describe(fmt::format(" and expects {}", expected.describe()))));
    }
}

Task compare_calls(Ref<Communicator> comm, Team team, Team for_barrier, CollectiveCall call) {
    const int rank = team.rank();
    const int next = rank + 1 < team.size() ? rank + 1 : MPI_PROC_NULL;
    const int previous = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    co_await compare_with_neighbour(team, *comm, call.common, next, previous);
    if (comm->is_inter() && rank == 0)
        co_await compare_with_neighbour(team.with(comm->peers), *comm, call.common, 0, 0);
    if (!comm->is_inter())
        co_await compare_blocks(team, *comm, call);
    if (team.mode() == CallMode::blocking)
        co_await coll::barrier_by_messages(for_barrier);
}

/// Destroys itself when it has ended. An error in it is the failure of a peer, which the call itself reports.
struct BackgroundCheck : Hook<> {
    Task task;
    Completion completion;
};

constinit List<BackgroundCheck> background_checks; ///< Keeps those reachable that never end.

} // namespace

void check_collective(Communicator& comm, CollectiveCall call, CallMode mode) {
    if (comm.spans_jobs) // The other job may not be checked.
        return;
    // With a tag of its own, the barrier cannot take the block of a member that is in another call.
    const Team team = comm.team_for_check(mode);
    Task task = compare_calls(&comm, team, comm.team_for_check(mode), std::move(call));
    if (mode == CallMode::blocking) {
        runs_without_fault([&] { task.run(); }); // The call itself reports one.
        return;
    }
    auto check = std::make_unique<BackgroundCheck>();
    check->task = std::move(task);
    check->task.start(check->completion);
    if (check->completion.is_done())
        return;
    background_checks.push_back(*check);
    Completion& completion = check->completion;
    completion.then([](void* self) { std::unique_ptr<BackgroundCheck>(static_cast<BackgroundCheck*>(self))->unlink(); },
                    check.release());
}

} // namespace cohort::analysis
