#include "session/session.hpp"

#include "comm/communicator.hpp"
#include "control/agent.hpp"
#include "diagnostics/startup_report.hpp"
#include "diagnostics/wait_monitor.hpp"
#include "p2p/context.hpp"
#include "p2p/progress.hpp"
#include "p2p/request.hpp"
#include "p2p/transports.hpp"
#include "registry/settings.hpp"
#include "runtime/job.hpp"
#include "runtime/lifeline.hpp"

namespace cohort {
namespace {

void set_finalized(bool finalized) {
    if (std::exchange(Job::get().finalized, finalized) != finalized)
        tell_agent(finalized ? RankEventKind::Finalized : RankEventKind::Connected, Job::get().size);
    transports.shared_memory->set_finalized(finalized);
    set_ends_with_launcher(!finalized);
}

} // namespace

Session::Session(Ref<ErrorHandler> handler, int level) : thread_level(level) {
    error_handler = std::move(handler);
    if (!Context::find(internal_matching_id(ContextId::bootstrap)))
        new Context(ContextId::bootstrap); // For good, since others may write to it between this process's sessions.
    const bool is_first = !transports.shared_memory;
    transports.start();
    if (is_first && settings().startup_report)
        print_startup_report();
    note_opened();
    ++open_count_;
    set_finalized(false);
}

void Session::close(Senders senders) {
    Request::wait_for_abandoned([&](const Request& request) {
        const auto* comm = dynamic_cast<const Communicator*>(request.owner.get());
        const bool is_own = comm && comm->session.get() == this;
        return request.is_awaited() ? is_own || open_count_ == 1 : is_own && senders == Senders::may_be_late;
    });
    if (--open_count_ == 0)
        finalize_transports();
    set_finalized(open_count_ == 0); // Another thread may have opened one meanwhile.
    is_closed_ = true;
    note_closed(Job::get().finalized);
}

} // namespace cohort
