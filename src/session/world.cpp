#include "session/world.hpp"

#include "coll/collectives.hpp"
#include "comm/exchange.hpp"
#include "p2p/transports.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"

namespace cohort {
namespace {

Ref<Communicator> predefined(const Ref<Session>& session, const char* name, ContextId id, const Group& members) {
    Ref<Communicator> comm = make<Communicator>(id);
    comm->name = name;
    comm->session = session;
    comm->error_handler = session->error_handler;
    comm->set_members(make_membership(members, ContextIds(id), members.rank_of(Job::get().self), false));
    return comm;
}

void wait_for_launcher(Condition over) {
    wait_until(over, {.is_for_launcher = true, .longest_sleep = Question::poll_interval});
}

bool first_local_finds_host_oversubscribed() {
    const Job& job = Job::get();
    if (job.first_local() == job.self)
        return job.oversubscribed;
    CardLookup lookup(job.first_local());
    std::optional<std::string> card;
    wait_for_launcher([&] { return (card = lookup.poll()).has_value(); });
    return Transports::finds_host_oversubscribed(*card);
}

} // namespace

World::World(const Ref<ErrorHandler>& handler, int thread_level) : session(make<Session>(handler, thread_level)) {
    const Job& job = Job::get();
    everybody = predefined(session, "MPI_COMM_WORLD", ContextId::world, Group::range(ProcessId{0}, job.size));
    self = predefined(session, "MPI_COMM_SELF", ContextId::self, Group::range(job.self, 1));
    if (job.size == 1)
        return;

    // From here on the world's mailboxes exist everywhere, and every address can be had without waiting.
    JobFence fence;
    wait_for_launcher([&] { return fence.poll(); });

    Membership members = everybody->local;
    members.host_is_oversubscribed = first_local_finds_host_oversubscribed();
    everybody->set_members(members);
}

void World::finalize() const {
    flush_transports(); // While the others are sure to be listening.
    coll::barrier(everybody->team(CollectiveKind::finalize, Pace::blocking)).run();
    session->close(Session::Senders::have_finished);
}

} // namespace cohort
