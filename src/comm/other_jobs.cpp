#include "comm/other_jobs.hpp"

#include "base/text.hpp"
#include "comm/group_object.hpp"
#include "control/spawn.hpp"
#include "p2p/channel.hpp"
#include "progress/periodic.hpp"
#include "runtime/abort.hpp"

#include <set>

namespace cohort {
namespace {

using Fate = Connection::Fate;

/// Lets the launcher of a process that has died report the cause first.
constexpr Nanoseconds grace_period = second;

// Never destroyed, since the program's exit handlers may still call MPI.
auto& lifelines() {
    static auto& by_job = *new std::map<JobId, Lifeline>;
    return by_job;
}
auto& times_of_death() {
    static auto& by_process = *new std::map<ProcessId, Nanoseconds>;
    return by_process;
}

bool connects(const Communicator& comm) {
    return comm.spans_jobs && !comm.is_disconnected && !(comm.session && comm.session->is_closed);
}

/// What refers to each process.
class References {
public:
    enum Kind : std::uint8_t { none, held, connected };

    References() : kinds_(engine().processes.size()) {
        for (const GroupObject& object : GroupObject::all)
            if (engine().processes.has_foreign(object.group))
                mark(object.group, held);
        for (const Communicator& comm : Communicator::all())
            if (comm.spans_jobs)
                for (const Membership* members : {&comm.local, &comm.peers})
                    mark(members->processes, connects(comm) ? connected : held);
    }

    Kind to(ProcessId process) const { return kinds_[number(process)]; }

private:
    void mark(const Group& group, Kind kind) {
        for (int rank = 0; rank < group.size(); ++rank)
            kinds_[number(group[rank])] = std::max(to(group[rank]), kind);
    }

    std::vector<Kind> kinds_;
};

/// Probes the peers of each job only until one is found running. A job whose rank has died soon has none.
class Prober {
public:
    /// `running` if that is not known.
    Fate probe(const Peer& peer) {
        const JobId job = engine().processes.name_of(peer.id).job;
        if (!peer.if_connected() || job == running_job_)
            return Fate::running;
        const Fate fate = peer.if_connected()->probe_peer();
        if (fate == Fate::running)
            running_job_ = job;
        return fate;
    }

private:
    std::optional<JobId> running_job_;
};

bool try_forget(ProcessId process) {
    if (!Channel::try_forget(process))
        return false;
    times_of_death().erase(process);
    return true;
}

void forget_unreferenced(const References& references) {
    const ProcessTable& processes = engine().processes;
    Prober prober;
    for (auto next = processes.foreign().begin(); next != processes.foreign().end();) {
        const ProcessId process = next++->first;
        const Peer* peer = processes.find_peer(process);
        if (references.to(process) == References::none &&
            (!peer || !peer->if_connected() || prober.probe(*peer) != Fate::running))
            try_forget(process);
    }
}

void report_death(ProcessId process) {
    ProcessTable& processes = engine().processes;
    processes.report_failure(
        process, {MPI_ERR_PROC_ABORTED, fmt::format("{}, on host {}, has ended without finalizing MPI",
                                                    processes.describe(process), processes.describe_host_of(process))});
}

void probe_peers() {
    ProcessTable& processes = engine().processes;
    Prober prober;
    for (const auto& [process, description] : processes.foreign()) {
        Peer* peer = processes.find_peer(process);
        const Fate fate = peer ? prober.probe(*peer) : Fate::running;
        if (fate == Fate::exited)
            peer->release_connection();
        else if (fate == Fate::died && engine().monitor)
            engine().monitor->probe(process);
        else if (fate == Fate::died &&
                 now() - times_of_death().try_emplace(process, now()).first->second >= grace_period)
            report_death(process);
    }
    processes.handle_failures();
}

/// Ends this job with the status of a spawned one that has failed, as an mpirun above both would.
void adopt_failure(const std::optional<std::string>& last_frame) {
    if (const std::optional<int> status = number_between(last_frame.value_or(""), 1, 255))
        abort_job(*status, "a spawned job that was still connected has failed");
}

void drop_lifelines(const std::set<JobId>& connected_jobs) {
    for (auto entry = lifelines().begin(); entry != lifelines().end();) {
        auto& [job, lifeline] = *entry;
        const bool is_released = lifeline.has_disconnected && !connected_jobs.contains(job);
        if (is_released)
            lifeline.stream.send(spawn_frames::released);
        const std::optional<std::string> status = lifeline.stream.receive();
        if (connected_jobs.contains(job) && !lifeline.is_supervised && !engine().monitor)
            adopt_failure(status);
        const bool has_ended = status || lifeline.stream.has_ended();
        entry = is_released || has_ended ? lifelines().erase(entry) : std::next(entry);
    }
}

void look_after_other_jobs() {
    probe_peers();
    review_other_jobs();
}

/// A script may run one program after another as the same rank.
void forget_earlier_program(ProcessName name, const ForeignProcess& description) {
    const ProcessTable& processes = engine().processes;
    const std::optional<ProcessId> known = processes.find(name.global_id());
    if (!known || processes.name_of(*known) != name ||
        processes.foreign().at(*known).incarnation == description.incarnation)
        return;
    if (References().to(*known) != References::none || !try_forget(*known))
        fail(MPI_ERR_OTHER, "a new program runs as {}, but a communicator or a group here still has the earlier one",
             processes.describe(*known));
}

} // namespace

ProcessId introduce(ProcessName name, int job_size, ForeignProcess description) {
    forget_earlier_program(name, description);
    set_periodic_work(PeriodicWork::other_jobs, look_after_other_jobs);
    return engine().processes.add(name, job_size, std::move(description));
}

void expect_running(ProcessId process) {
    ProcessTable& processes = engine().processes;
    if (processes.is_foreign(process) &&
        processes.peer(process).connection() == Transports::connection_to_exited().connection)
        report_death(process);
}

bool is_connected_to(ProcessId foreign) {
    return References().to(foreign) == References::connected;
}

std::vector<ProcessId> connected_processes() {
    const References references;
    std::vector<ProcessId> connected;
    for (const auto& [process, description] : engine().processes.foreign())
        if (references.to(process) == References::connected)
            connected.push_back(process);
    return connected;
}

bool is_connected_to_any() {
    if (!engine().processes.foreign().empty())
        for (const Communicator& comm : Communicator::all())
            if (connects(comm))
                return true;
    return false;
}

void hold_lifeline(JobId spawned, Lifeline lifeline) {
    lifelines().emplace(spawned, std::move(lifeline));
}

void release_lifelines() {
    auto released = std::exchange(lifelines(), {});
    for (const auto& [job, lifeline] : released)
        lifeline.stream.send(spawn_frames::released);
    // Over the network the children cannot tell that this process has finalized, and might wait for it.
    if (engine().transports.uses_network())
        return;
    const Unlocked unlocked;
    for (auto& [job, lifeline] : released)
        if (!lifeline.is_supervised)
            adopt_failure(lifeline.stream.await(ipc::sleep_on, forever));
}

void note_disconnect(const Communicator& comm) {
    for (const Group* group : {&comm.local.processes, &comm.peers.processes})
        for (int rank = 0; rank < group->size(); ++rank)
            if (const auto entry = lifelines().find(engine().processes.name_of((*group)[rank]).job);
                entry != lifelines().end())
                entry->second.has_disconnected = true;
    review_other_jobs();
}

void review_other_jobs() {
    const ProcessTable& processes = engine().processes;
    if (processes.foreign().empty() && lifelines().empty())
        return;
    const References references;
    std::set<JobId> connected_jobs;
    int neighbours = 0;
    for (const auto& [process, description] : processes.foreign()) {
        if (references.to(process) == References::connected) {
            connected_jobs.insert(processes.name_of(process).job);
            neighbours += description.host == processes.own_host_key() ? 1 : 0;
        }
    }
    engine().set_foreign_neighbours(neighbours);
    drop_lifelines(connected_jobs);
    forget_unreferenced(references);
    if (processes.foreign().empty() && lifelines().empty())
        set_periodic_work(PeriodicWork::other_jobs, nullptr);
}

} // namespace cohort
