#include "engine/process_monitor.hpp"

#include "engine/engine.hpp"
#include "progress/alert.hpp"
#include "progress/progress.hpp"
#include "runtime/abort.hpp"
#include "runtime/wait_states.hpp"

namespace cohort {
namespace {

/// Bounded, since others may keep sending. A ring holds less than this.
void deliver_what_has_arrived() {
    for (int polls = 0; polls < 256 && poll_events(); ++polls) {
    }
}

Error failure_of(const ProcessTable& processes, ProcessId process, std::string_view cause) {
    return {MPIX_ERR_PROC_FAILED, fmt::format("{}{} has failed{}{}", processes.is_foreign(process) ? "" : "world ",
                                              processes.describe(process), cause.empty() ? "" : ": ", cause)};
}

} // namespace

ProcessMonitor::ProcessMonitor(Engine& engine) : engine_(engine) {
    WaitStates* const states = engine.launcher.wait_states();
    has_failure_log_ = states && states->subscribe_to_failures(engine.transports.doorbell_segment());
    std::atomic<bool>& is_alerted = engine.transports.doorbell().is_alerted;
    Alert::listen(is_alerted, [] { cohort::engine().monitor->check(); });
    is_alerted = true; // Ranks may have failed already.
}

void ProcessMonitor::suspect(ProcessId process, std::string reason) {
    const bool awaits_notice = engine_.processes.is_watched_by_launcher(process);
    const Nanoseconds deadline = awaits_notice ? now() + settings().network_timeout + 10 * second : 0;
    if (suspects_.try_emplace(process, Suspicion{std::move(reason), deadline, /*is_certain=*/false}).second &&
        !awaits_notice)
        engine_.transports.doorbell().alert();
}

void ProcessMonitor::probe(ProcessId process) {
    ProcessTable& processes = engine_.processes;
    // On this host it may be the child of a script, which mpirun sees in its place and which may go on.
    if (process == engine_.self || (processes.is_watched_by_launcher(process) && !processes.is_local(process)))
        return;
    Peer& peer = processes.peer(process);
    const Connection* connection = peer.has_exited() ? nullptr : peer.connection(/*is_urgent=*/false);
    if (!connection || connection->probe_peer() != Connection::Fate::died)
        return;
    // mpirun's notice, which has the cause, gets a moment to come first.
    const Nanoseconds delay = processes.is_watched_by_launcher(process) ? 100 * millisecond : 0;
    suspects_.try_emplace(process,
                          Suspicion{"it has ended without finalizing MPI", now() + delay, /*is_certain=*/true});
}

void ProcessMonitor::accept_failure(ProcessId process) {
    if (engine_.processes.has_failed(process))
        return;
    for (const EndNotice& notice : unread_notices()) // It has the cause.
        if (ProcessId{notice.rank} == process)
            act_on(notice);
    engine_.processes.declare_failed(process, failure_of(engine_.processes, process, ""));
    engine_.transports.repair_ring();
    engine_.processes.handle_failures();
}

void ProcessMonitor::check() {
    engine_.transports.answer_roll_calls();
    const std::span<const EndNotice> notices = unread_notices();
    if (notices.empty() && suspects_.empty())
        return;
    const std::size_t failed_before = engine_.processes.failed().size();
    deliver_what_has_arrived();
    notices_read_ += notices.size();
    for (const EndNotice& notice : notices)
        act_on(notice);
    judge_suspects();
    engine_.processes.handle_failures();
    if (engine_.processes.failed().size() > failed_before)
        engine_.transports.repair_ring();
}

std::span<const EndNotice> ProcessMonitor::unread_notices() const {
    return has_failure_log_ ? engine_.launcher.wait_states()->end_notices().subspan(notices_read_)
                            : std::span<const EndNotice>();
}

void ProcessMonitor::act_on(const EndNotice& notice) {
    ProcessTable& processes = engine_.processes;
    const ProcessId process{notice.rank};
    if (notice.rank < 0 || notice.rank >= engine_.job.size || process == engine_.self)
        return;
    if (notice.has_failed)
        processes.declare_failed(process, failure_of(processes, process, notice.cause.data()));
    else
        processes.peer(process).note_exit();
}

void ProcessMonitor::judge_suspects() {
    ProcessTable& processes = engine_.processes;
    std::erase_if(suspects_, [&](const auto& entry) {
        const auto& [process, suspicion] = entry;
        Peer& peer = processes.peer(process);
        if (peer.state() == Peer::State::failed || peer.has_exited())
            return true;
        if (now() < suspicion.deadline)
            return false;
        if (!suspicion.is_certain && peer.has_said_goodbye)
            peer.note_exit();
        else if (!suspicion.is_certain && processes.is_watched_by_launcher(process))
            fail_this_process(MPI_ERR_OTHER, suspicion.reason);
        else
            processes.declare_failed(process, failure_of(processes, process, suspicion.reason));
        return true;
    });
}

} // namespace cohort
