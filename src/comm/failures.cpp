#include "comm/failures.hpp"

#include "comm/other_jobs.hpp"
#include "comm/recovery.hpp"
#include "p2p/channel.hpp"
#include "p2p/control_message.hpp"
#include "p2p/operations.hpp"
#include "progress/periodic.hpp"
#include "progress/progress.hpp"
#include "runtime/abort.hpp"

#include <list>

namespace cohort {
namespace {

constinit List<GroupWatch, GroupWatch> group_watches;

/// References, since acting on one may free others.
template <typename Test>
std::vector<Ref<Communicator>> communicators_for_which(const Test& test) {
    std::vector<Ref<Communicator>> found;
    for (Communicator& comm : Communicator::all())
        if (comm.has_members && test(comm))
            found.emplace_back(&comm);
    return found;
}

Communicator* communicator_of(MatchingId matching) {
    return Context::find(matching) ? Context::all()[slot_of(context_of(matching))]->communicator : nullptr;
}

bool is_member(const Communicator& comm, ProcessId process) {
    return comm.local.processes.contains(process) || (comm.is_inter() && comm.peers.processes.contains(process));
}

/// The control messages that have arrived. One waits here while its communicator is still being constructed.
class ControlMessages final : private PendingWork {
public:
    void add(ProcessId sender, ContextId about, std::string_view bytes) {
        entries_.push_back({engine().processes.name_of(sender).global_id(), about, RecoveryMessage::parse(bytes)});
        schedule();
    }

private:
    struct Entry {
        GlobalId sender;
        ContextId about;
        RecoveryMessage message;
    };

    static bool try_handle(const Entry& entry) {
        const RecoveryMessage& message = entry.message;
        const std::optional<ProcessId> sender = engine().processes.find(entry.sender);
        if (!sender || engine().processes.has_failed(*sender))
            return true;
        if (message.kind == RecoveryMessage::Kind::abort && message.ends_job)
            abort_job(message.status, message.reason);
        if (message.kind == RecoveryMessage::Kind::abort)
            fail_this_process(message.status, message.reason);

        Communicator* const comm = communicator_of(user_matching_id(entry.about));
        if (comm && !comm->has_members && !comm->is_closed)
            return false;
        if (comm && !comm->is_closed)
            Recovery::of(*comm).receive(*sender, message);
        else if (message.kind != RecoveryMessage::Kind::gone && message.kind != RecoveryMessage::Kind::answer)
            send_control_message(*sender, message.sender_context,
                                 RecoveryMessage{.kind = RecoveryMessage::Kind::gone}.bytes());
        return true;
    }

    bool retry() override {
        const std::size_t before = entries_.size();
        std::set<ContextId> unfinished; // One may be finished in between, and its messages must keep their order.
        for (auto entry = entries_.begin(); entry != entries_.end();) {
            if (!unfinished.contains(entry->about) && try_handle(*entry))
                entry = entries_.erase(entry);
            else
                unfinished.insert(entry++->about);
        }
        return entries_.size() < before;
    }
    bool has_work() const override { return !entries_.empty(); }

    std::list<Entry> entries_;
};

void take_control_message(ProcessId sender, ContextId about, std::string_view message) {
    static NeverDestroyed<ControlMessages> messages;
    messages.value.add(sender, about, message);
}

/// A few at a time, since each probe may make a connection. `round` picks them.
void probe_some(const Group& group, std::uint64_t round) {
    constexpr int probes_per_round = 8;
    const std::uint64_t first = round * probes_per_round + engine().job.rank;
    for (int index = 0; index < std::min(probes_per_round, group.size()); ++index)
        if (const ProcessId process = group[static_cast<int>((first + index) % group.size())];
            !engine().processes.is_watched_by_launcher(process))
            engine().monitor->probe(process);
}

void watch_for_failures() {
    Engine& own = engine();
    std::set<ProcessId> awaited;
    std::map<const Communicator*, std::vector<Operation::Description>> pending;
    for (const Operation* operation : all_operations()) {
        const Operation::Description description = operation->describe();
        if (description.peer)
            awaited.insert(*description.peer);
        if (description.own_context)
            pending[communicator_of(MatchingId{*description.own_context})].push_back(description);
    }

    for (const ProcessId process : awaited)
        own.monitor->probe(process);
    for (const Ref<Communicator>& comm : communicators_for_which(
             [&](const Communicator& each) { return each.recovery || each.wants_probes || pending.contains(&each); })) {
        if (std::exchange(comm->wants_probes, false) || pending.contains(comm.get())) {
            if (comm->is_inter())
                probe_some(comm->peers.processes, comm->probe_rounds);
            probe_some(comm->local.processes, comm->probe_rounds++);
        }
        if (comm->recovery || !own.processes.failed().empty())
            Recovery::of(*comm).check(pending[comm.get()]);
    }
    for (GroupWatch& watch : group_watches)
        watch.check();

    own.transports.repair_ring_if_stuck();
    own.monitor->check();
    notify_threads();

    // Where only probes find a failure, their rate decides how long that takes.
    const bool relies_on_probes = !own.monitor->has_failure_log() || !own.processes.foreign().empty();
    set_periodic_work(PeriodicWork::failures, watch_for_failures, (relies_on_probes ? 50 : 250) * millisecond);
}

void mark_closed(Communicator& comm) {
    comm.is_closed = true;
    if (comm.recovery)
        comm.recovery->say_gone();
}

void send_aborts(const std::vector<ProcessId>& processes, const RecoveryMessage& message) {
    for (const ProcessId process : processes)
        send_control_message(process, ContextId::bootstrap, message.bytes());
    const auto has_left = [](ProcessId process) { return Channel::to(process).queue.is_empty(); };
    const Nanoseconds deadline = now() + 2 * second;
    wait_until(
        [&] {
            return now() > deadline ||
                   (std::ranges::all_of(processes, has_left) && engine().transports.try_flush(false));
        },
        {.is_external = true, .longest_sleep = millisecond});
}

} // namespace

void start_handling_failures() {
    set_control_handler(take_control_message);
    if (engine().monitor)
        set_periodic_work(PeriodicWork::failures, watch_for_failures, 50 * millisecond);
}

void note_failure(ProcessId process) {
    for (const Ref<Communicator>& comm :
         communicators_for_which([&](const Communicator& each) { return is_member(each, process); }))
        Recovery::of(*comm).note_failure(process);
}

void note_earlier_failures(Communicator& comm) {
    if (comm.recovery) // Its local group has had a failure, and now it has a remote one too.
        comm.recovery = std::make_unique<Recovery>(comm);
    for (const ProcessId process : engine().processes.failed())
        if (is_member(comm, process))
            Recovery::of(comm).note_failure(process);
}

void look_for_failures(Communicator& comm) {
    comm.wants_probes = true;
    progress_or_yield();
}

bool has_failed_members(const Communicator& comm) {
    return comm.recovery && !comm.recovery->failed().empty();
}

GroupWatch::GroupWatch(const Group& group) : group_(group) {
    if (engine().monitor)
        group_watches.push_back(*this);
}

GroupWatch::GroupWatch(const Team& team) : GroupWatch(team.members().processes) {
    team_ = &team;
    if (find_failed()) // Then it has not done its part.
        deadline_ = 0;
}

GroupWatch::~GroupWatch() {
    if (is_linked())
        unlink();
}

std::optional<ProcessId> GroupWatch::find_failed() const {
    for (const ProcessId process : engine().processes.failed())
        if (group_.contains(process))
            return process;
    return std::nullopt;
}

void GroupWatch::check() {
    probe_some(group_, probe_rounds_++);
    const std::optional<ProcessId> failed = team_ ? find_failed() : std::nullopt;
    if (!failed || now() < (deadline_ = std::min(deadline_, now() + Recovery::patience)))
        return;
    interrupt_operations(team_->matching(), [&](const Operation::Description& each) {
        return each.tag == team_->tag() ? &engine().processes.peer(*failed).error() : nullptr;
    });
}

/// If the barrier succeeds at any member, all have come. Such a member answers that it is gone.
void close_after(const Task& barrier, Communicator& comm) {
    if (!runs_without_fault([&] { barrier.run(); })) {
        Recovery::of(comm).start_closing();
        wait_until_closed(comm);
    }
    mark_closed(comm);
}

void start_closing(Communicator& comm) {
    if (comm.recovery && comm.recovery->has_agreed())
        comm.recovery->start_closing();
}

void wait_until_closed(const Communicator& comm) {
    if (comm.recovery)
        wait_until([&] { return !comm.recovery->is_closing(); });
}

void close_communicators(const Session& session) {
    const std::vector<Ref<Communicator>> own =
        communicators_for_which([&](const Communicator& each) { return each.session.get() == &session; });
    for (const Ref<Communicator>& comm : own)
        start_closing(*comm);
    for (const Ref<Communicator>& comm : own) {
        wait_until_closed(*comm);
        mark_closed(*comm);
    }
}

/// Of its own job it tells only those that it has talked to, since that may be very large.
void say_goodbye() {
    ProcessTable& processes = engine().processes;
    if (!engine().monitor)
        return;
    const auto tell = [](ProcessId process) { Channel::to(process).queue.send_control(PacketKind::goodbye); };
    for (const auto& [process, description] : processes.foreign())
        tell(process);
    for (int rank = 0; !engine().monitor->has_failure_log() && rank < engine().job.size; ++rank)
        if (const Peer* peer = processes.find_peer(ProcessId{rank});
            peer && peer->if_connected() && peer->id != engine().self)
            tell(peer->id);
}

void ask_to_abort(std::span<const ProcessName> processes, int status, std::string_view reason) {
    if (!Engine::has_started() || !engine().monitor)
        return;
    std::vector<ProcessId> others;
    for (const ProcessName name : processes)
        if (const ProcessId process = engine().processes.id_of(name.global_id());
            process != engine().self && !engine().processes.is_watched_by_launcher(process))
            others.push_back(process);
    if (!others.empty())
        send_aborts(others, {.kind = RecoveryMessage::Kind::abort, .status = status, .reason = std::string(reason)});
}

void ask_connected_jobs_to_abort(int status, std::string_view reason) {
    if (!Engine::has_started() || !engine().monitor)
        return;
    if (const std::vector<ProcessId> others = connected_processes(); !others.empty())
        send_aborts(
            others,
            {.kind = RecoveryMessage::Kind::abort, .status = status, .ends_job = true, .reason = std::string(reason)});
}

} // namespace cohort
