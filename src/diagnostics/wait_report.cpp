#include "diagnostics/wait_report.hpp"

#include "diagnostics/traffic.hpp"
#include "p2p/operations.hpp"
#include "runtime/wait_states.hpp"

#include <algorithm>

namespace cohort {
namespace {

using Kind = Operation::Kind;

struct DescribedOperation : Operation::Description {
    Completion* completion;
    std::size_t position; ///< In `all_operations`.
};

/// Receives and probes first, and then the sends and the send queues by their peers.
std::vector<DescribedOperation> describe_operations() {
    std::vector<DescribedOperation> operations;
    for (const Operation* operation : all_operations())
        operations.push_back({operation->describe(), operation->completion, operations.size()});
    std::ranges::sort(operations, {}, [](const DescribedOperation& operation) {
        return std::tuple(operation.kind, operation.kind == Kind::receive ? std::nullopt : operation.peer,
                          operation.position);
    });
    return operations;
}

std::set<ProcessId> destinations_of(const std::vector<DescribedOperation>& operations) {
    std::set<ProcessId> destinations;
    for (const DescribedOperation& operation : operations)
        if (operation.kind == Kind::send)
            destinations.insert(*operation.peer);
    return destinations;
}

/// A connection through shared memory shows that at once. A first one over the network would find only a refusal.
bool foreign_has_finalized(ProcessId process) {
    Peer& peer = engine().processes.peer(process);
    if (!engine().transports.uses_network())
        peer.connection(/*is_urgent=*/false);
    return peer.state() == Peer::State::finalized;
}

class Reporter {
public:
    Reporter(const IdleWait& wait, const WaitStates& states, WaitReport& report)
        : wait_(wait), states_(states), report_(report) {}

    void run() {
        report_.line_count = 0;
        report_.waits_for.reset();
        report_.is_bootstrapping = false;
        report_.uses_network = engine().transports.packet_balance().has_value();
        report_.is_conclusive = !wait_.style.is_external;

        for (const DescribedOperation& operation : operations_)
            add(operation);
        // Of the waits that can last, only those for the launcher and for a window's lock on this host limit their
        // sleep.
        const bool is_for_lock = wait_.style.longest_sleep != forever;
        if (!is_explained_ || is_for_lock) {
            // Otherwise it may be for a flush, a generalized request or a partition that is not ready.
            add_edges_to_all();
            report_.is_conclusive &= is_for_lock || !report_.uses_network;
        }
        end_list("waits for {} more");

        for (const Context* context : Context::all())
            if (context)
                add_unexpected_messages(*context);
        end_list("holds {} more");
    }

private:
    static constexpr int longest_list = std::tuple_size_v<decltype(WaitReport::lines)> / 2 - 1;

    void add(const DescribedOperation& operation) {
        switch (operation.kind) {
        case Kind::receive:
        case Kind::probe: return add_receive(operation);
        case Kind::send: return add_send(operation);
        case Kind::queued_packets: return add_send_queue(*operation.peer);
        case Kind::transfer: report_.is_conclusive = false; return;
        }
    }

    void add_receive(const DescribedOperation& receive) {
        const Traffic traffic = communicators_.inbound(MatchingId{receive.context}, receive.peer, receive.tag);
        if (traffic.is_on_window() && !traffic.is_internal)
            return; // A window's target always has these posted.
        is_explained_ |= receive.kind == Kind::probe;
        if (receive.kind == Kind::probe || matters(traffic, *receive.completion))
            add_wait("waits for a message from", traffic);
    }

    void add_send(const DescribedOperation& send) {
        const Traffic traffic = communicators_.sent(MatchingId{send.context}, *send.peer, send.tag);
        if (send.is_being_cancelled) // Any MPI call of the receiver answers that.
            add_edge(*send.peer);
        if (matters(traffic, *send.completion))
            add_wait(fmt::format("waits for a receive of its {} bytes by", send.bytes), traffic);
    }

    void add_send_queue(ProcessId process) {
        const Connection* connection = engine().processes.peer(process).if_connected();
        // An address may be on its way, and a network refuses packets while it connects.
        report_.is_conclusive &= connection && connection->medium == Connection::Medium::memory;
        add_edge(process);
        if (count_line())
            add_line("waits for", process, engine().processes.name_of(process).rank,
                     connection ? "to take in its messages" : "to start MPI");
    }

    void add_unexpected_messages(const Context& context) {
        for (const MatchingContext* matching : {&context.user, &context.internal}) {
            for (const UnexpectedMessage& message : matching->unexpected()) {
                const Header& header = message.header;
                if (count_line())
                    add_line(fmt::format("holds an unmatched message of {} bytes from",
                                         message_bytes(header, message.payload())),
                             communicators_.inbound(matching->id, engine().processes.id_of(header.sender), header.tag),
                             "");
            }
        }
    }

    /// Whether the wait is for this operation, or the library would go on to do something once it has ended.
    bool matters(const Traffic& traffic, Completion& completion) {
        constexpr int most_trials = 1024; // Each may take as long as there are requests.
        if (++trials_ > most_trials)
            return true;
        const bool is_awaited = completion.would_satisfy(wait_.over);
        is_explained_ |= is_awaited;
        return is_awaited || traffic.is_internal || completion.has_callback();
    }

    void add_wait(std::string_view words, const Traffic& traffic) {
        bool is_hopeless = true;
        const auto add_edge_unless_finalized = [&](ProcessId process) {
            if (traffic.comm && has_finalized(process, *traffic.comm))
                return;
            add_edge(process);
            is_hopeless = false;
        };
        if (traffic.may_involve_anybody() || (!traffic.peer && traffic.is_internal)) {
            add_edges_to_all();
            is_hopeless = false;
        } else if (traffic.peer) {
            add_edge_unless_finalized(*traffic.peer);
        } else {
            for (int rank = 0; rank < traffic.comm->peers.size(); ++rank)
                add_edge_unless_finalized(traffic.comm->peers.processes[rank]);
        }
        report_.is_bootstrapping |= !traffic.comm;
        if (count_line())
            add_line(words, traffic, is_hopeless ? ", which has been finalized there" : "");
    }

    bool has_finalized(ProcessId process, const Communicator& comm) const {
        if (engine().processes.is_foreign(process))
            return foreign_has_finalized(process);
        const auto [members, rank] = find_member(comm, process);
        if (rank < 0 || !states_.has_other_ranks())
            return false;
        const ContextId id = members.contexts[rank];
        const auto& retired = states_.table()[number(process)].retired_generations;
        return slot_of(id) < retired.size() && generation_of(id) < retired[slot_of(id)];
    }

    /// Only a job on several hosts can have more ranks than the report has room for, and there nobody reads the edges.
    void add_edge(ProcessId process) {
        if (engine().processes.is_foreign(process)) // mpirun sees only its own job.
            report_.is_conclusive = false;
        else if (static_cast<std::size_t>(number(process)) < WaitReport::most_ranks)
            report_.waits_for.set(number(process));
    }

    void add_edges_to_all() {
        report_.waits_for.set();
        for (const Communicator& comm : Communicator::all())
            report_.is_conclusive &= !comm.spans_jobs;
    }

    /// Whether the current list has room for one more line.
    bool count_line() { return ++lines_ <= longest_list; }

    void end_list(fmt::format_string<int> rest) {
        if (lines_ > longest_list)
            add_line(fmt::format(rest, lines_ - longest_list), std::nullopt, 0, "");
        lines_ = 0;
    }

    void add_line(std::string_view words, const Traffic& traffic, std::string_view note) {
        const std::string after = traffic.circumstances().append(note);
        if (!traffic.peer)
            return add_line(words, std::nullopt, 0, "any rank " + after);
        const int rank = traffic.comm ? find_member(*traffic.comm, *traffic.peer).second : MPI_UNDEFINED;
        add_line(words, traffic.peer, rank >= 0 ? rank : engine().processes.name_of(*traffic.peer).rank, after);
    }

    void add_line(std::string_view before, std::optional<ProcessId> peer, int rank, std::string_view after) {
        if (peer && engine().processes.is_foreign(*peer))
            return add_line(before, std::nullopt, 0, fmt::format("rank {} (of another job) {}", rank, after));
        ReportLine& line = report_.lines.at(report_.line_count++);
        line = {.before{}, .process = peer ? number(*peer) : ReportLine::nobody, .rank = rank, .after{}};
        before.copy(line.before.data(), line.before.size() - 1);
        after.copy(line.after.data(), line.after.size() - 1);
    }

    const IdleWait& wait_;
    const WaitStates& states_;
    WaitReport& report_;
    const std::vector<DescribedOperation> operations_ = describe_operations();
    const CommunicatorIndex communicators_{destinations_of(operations_)};
    bool is_explained_ = false; ///< Whether an operation has been found that ends the wait by itself.
    int trials_ = 0;
    int lines_ = 0;
};

} // namespace

void describe_wait(const IdleWait& wait, const WaitStates& states, WaitReport& report) {
    Reporter(wait, states, report).run();
}

} // namespace cohort
