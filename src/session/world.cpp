#include "session/world.hpp"

#include "analysis/analysis.hpp"
#include "coll/collectives.hpp"
#include "comm/exchange.hpp"
#include "comm/failures.hpp"
#include "comm/other_jobs.hpp"
#include "dynamic/spawn.hpp"
#include "engine/engine.hpp"

namespace cohort {
namespace {

Ref<Communicator> predefined(const Ref<Session>& session, const char* name, ContextId id, const Group& members) {
    Ref<Communicator> comm = make<Communicator>(id);
    comm->name = name;
    comm->session = session;
    comm->error_handler = session->error_handler;
    comm->set_members(make_membership(members, ContextIds(id), members.rank_of(engine().self), false));
    return comm;
}

void wait_for_launcher(Condition over) {
    wait_until(over, {.is_external = true, .longest_sleep = launcher_poll_interval});
}

/// The ranks of a host must agree on this, so they all use the value that the lowest of them has published.
bool first_local_finds_host_oversubscribed() {
    const Job& job = engine().job;
    if (job.first_local_rank() == job.rank)
        return job.oversubscribed;
    const std::unique_ptr<AddressLookup> lookup =
        engine().launcher.look_up_address({job.id, job.first_local_rank()}, engine().transports.doorbell());
    std::optional<std::string> address;
    wait_for_launcher([&] { return (address = lookup->poll(/*is_urgent=*/true)).has_value(); });
    return Transports::finds_host_oversubscribed(*address);
}

/// After the fence, MPI_COMM_WORLD's context exists in every process, and every address has been published.
void meet_other_ranks(Communicator& world) {
    world.has_members = false; // They have yet to agree on oversubscription.
    const std::unique_ptr<Fence> fence = engine().launcher.start_fence(engine().transports.doorbell());
    wait_for_launcher([&] { return fence->poll(); });

    Membership members = world.local;
    members.host_is_oversubscribed = first_local_finds_host_oversubscribed();
    world.set_members(members);
}

} // namespace

World::World(const Ref<ErrorHandler>& handler, int thread_level) : session(open_session(handler, thread_level)) {
    const Job& job = engine().job;
    comm_world = predefined(session, "MPI_COMM_WORLD", ContextId::world, Group::range(ProcessId{0}, job.size));
    comm_self = predefined(session, "MPI_COMM_SELF", ContextId::self, Group::range(engine().self, 1));
    analysis::start();
    if (job.size > 1)
        meet_other_ranks(*comm_world);
    comm_parent = connect_to_parents(*comm_world);
    runs_without_fault([&] { analysis::note_world_started(*comm_world); });
}

void World::finalize() const {
    engine().flush(); // While the others are sure to be inside MPI.
    close_after(coll::barrier_by_messages(comm_world->team(CollectiveKind::finalize, CallMode::blocking)), *comm_world);
    runs_without_fault([&] { analysis::note_world_finished(*comm_world); });
    close_session(*session, is_connected_to_any() ? Senders::may_be_late : Senders::have_finished);
}

} // namespace cohort
