#include "session/world.hpp"

#include "coll/collectives.hpp"
#include "comm/exchange.hpp"
#include "runtime/directory.hpp"
#include "runtime/job.hpp"

namespace cohort {
namespace {

Ref<Communicator> predefined(const Ref<Session>& session, const char* name, ContextId id, const Group& members) {
    Ref<Communicator> comm = make<Communicator>(id);
    comm->name = name;
    comm->session = session;
    comm->error_handler = session->error_handler;
    comm->set_members(make_roster(members, ContextIds(id), members.rank_of(Job::get().self)));
    return comm;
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
    wait_until([&] { return fence.poll(); }, {.is_for_launcher = true, .longest_sleep = Question::poll_interval});
}

void World::finalize() const {
    flush_transports(); // While the others are sure to be listening.
    coll::barrier(everybody->team(CollectiveKind::finalize, Pace::blocking)).run();
    session->close();
}

} // namespace cohort
