#include "session/session.hpp"

#include "comm/failures.hpp"
#include "comm/other_jobs.hpp"
#include "diagnostics/process_report.hpp"
#include "diagnostics/wait_monitor.hpp"
#include "dynamic/port.hpp"
#include "io/pending.hpp"
#include "p2p/context.hpp"
#include "p2p/protocol.hpp"
#include "p2p/request.hpp"
#include "registry/settings.hpp"
#include "runtime/abort.hpp"
#include "runtime/name_service.hpp"

namespace cohort {
namespace {

int open_sessions = 0;

/// The failure policy: a process that cannot reach a peer ends the job, unless that tolerates faults or the peer is of
/// a job that this process has disconnected from.
void handle_failure(ProcessId failed, const Error& error) {
    if (!settings().fault_tolerance && (!engine().processes.is_foreign(failed) || is_connected_to(failed)))
        abort_job(error);
    note_failure(failed);
}

void start_engine() {
    // It stays for good, since peers may send to it between this process's sessions.
    static const Context* const bootstrap [[maybe_unused]] = new Context(ContextId::bootstrap);
    Engine::start(point_to_point_protocol(), handle_failure);
    start_handling_failures();
    if (settings().startup_report)
        print_startup_report();
}

} // namespace

Ref<Session> open_session(Ref<ErrorHandler> handler, int thread_level) {
    Ref<Session> session = make<Session>(thread_level);
    session->error_handler = std::move(handler);
    if (!Engine::has_started())
        start_engine();
    note_session_opened();
    ++open_sessions;
    engine().set_finalized(false);
    return session;
}

void close_session(Session& session, Senders senders) {
    assert(!session.is_closed);
    Request::wait_for_abandoned([&](const Request& request) {
        const bool is_own = request.owner && request.owner->parent_session() == &session;
        return request.peer_depends_on_it() ? is_own || open_sessions == 1 : is_own && senders == Senders::may_be_late;
    });
    if (open_sessions == 1)
        io::PendingAccesses::await_all();
    close_communicators(session);
    if (--open_sessions == 0) {
        say_goodbye();
        engine().finalize();
    }
    const bool is_last = open_sessions == 0; // Another thread may have opened one meanwhile.
    if (is_last && tunables.print_counters != 0)
        print_counters();
    if (is_last) {
        unpublish_all_names();
        close_all_ports();
    }
    engine().set_finalized(is_last);
    session.is_closed = true;
    note_session_closed(is_last);
    if (is_last)
        release_lifelines();
    review_other_jobs();
}

} // namespace cohort
