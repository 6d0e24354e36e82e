#include "diagnostics/wait_report.hpp"

#include "diagnostics/traffic.hpp"
#include "p2p/operations.hpp"
#include "runtime/wait_states.hpp"

#include <algorithm>
#include <bit>

namespace cohort {
namespace {

using Kind = Operation::Kind;

struct DescribedOperation : Operation::Description {
    Completion* completion;
    std::size_t position; ///< In `all_operations`.
    const void* address;
    const IdleWait* awaited_by = nullptr;
};

/// Receives and probes first, and then the sends and the send queues by their peers.
std::vector<DescribedOperation> describe_operations() {
    std::vector<DescribedOperation> operations;
    for (const Operation* operation : all_operations())
        operations.push_back({operation->describe(), operation->completion, operations.size(), operation});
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
    Reporter(std::span<const IdleWait* const> waits, const WaitStates& states, WaitReport& report)
        : waits_(waits), states_(states), report_(report) {}

    void run() {
        report_.thread_count = static_cast<int>(std::min(waits_.size(), report_.threads.size()));
        report_.line_count = 0;
        report_.context_edge_count = 0;
        report_.waits_for.reset();
        report_.is_bootstrapping = false;
        report_.uses_network = engine().transports.packet_counts().has_value();
        report_.is_conclusive = true;

        find_awaited_operations();
        if (settings().fault_tolerance) // Any rank may end a wait, by revoking or by failing.
            add_edges_to_all();
        for (std::size_t index = 0; index < waits_.size(); ++index) {
            const bool is_listed = index < report_.threads.size();
            const int first_line = report_.line_count;
            longest_list_ = !is_listed ? 0 : waits_.size() <= 4 ? long_list : short_list;
            add_thread(*waits_[index]);
            end_list("waits for {} more");
            if (is_listed)
                report_.threads[index].line_count = report_.line_count - first_line;
        }
        if (waits_.size() > report_.threads.size())
            add_line(fmt::format("has {} more in MPI", waits_.size() - report_.threads.size()), std::nullopt, 0, "");

        longest_list_ = long_list;
        for (const Context* context : Context::all())
            if (context)
                add_unexpected_messages(*context);
        end_list("holds {} more");
    }

private:
    // Each list may end with one more line, which counts the rest.
    static constexpr int long_list = 8;
    static constexpr int short_list = 3;
    static_assert(std::tuple_size_v<decltype(WaitReport::lines)> >= 5 * (long_list + 1) + 1);
    static_assert(std::tuple_size_v<decltype(WaitReport::threads)> * (short_list + 1) <= 4 * (long_list + 1));

    Traffic traffic_of(const DescribedOperation& operation) const {
        if (operation.kind == Kind::send)
            return communicators_.sent(MatchingId{operation.context}, *operation.peer, operation.tag);
        return communicators_.inbound(MatchingId{operation.context}, operation.peer, operation.tag);
    }

    /// A window's target always has these posted.
    bool is_standing_receive(const DescribedOperation& operation) const {
        if (operation.kind != Kind::receive && operation.kind != Kind::probe)
            return false;
        const Traffic traffic = traffic_of(operation);
        return traffic.is_on_window() && !traffic.is_internal;
    }

    /// Finds for each operation a wait that it would end by itself.
    void find_awaited_operations() {
        constexpr int most_trials = 1024; // Each may take as long as there are requests.
        int trials = 0;
        for (DescribedOperation& operation : operations_) {
            if (operation.kind == Kind::queued_packets || operation.kind == Kind::transfer ||
                is_standing_receive(operation))
                continue;
            if (operation.kind == Kind::probe) {
                // A probe has no completion, but shares a frame with the condition of its wait.
                operation.awaited_by = std::ranges::min(waits_, {}, [&](const IdleWait* wait) {
                    const auto [low, high] = std::minmax({std::bit_cast<std::uintptr_t>(wait->over.address()),
                                                          std::bit_cast<std::uintptr_t>(operation.address)});
                    return high - low;
                });
            } else if (++trials > most_trials) {
                first_untried_ = first_untried_ ? first_untried_ : &operation;
            } else {
                // The condition of an external wait may throw, which must happen on its own thread.
                for (const IdleWait* wait : waits_)
                    if (!wait->style.is_external && operation.completion->would_satisfy(wait->over))
                        operation.awaited_by = wait;
            }
        }
    }

    bool is_explained(const IdleWait* wait) const {
        return std::ranges::count(operations_, wait, &DescribedOperation::awaited_by) != 0;
    }

    void add_thread(const IdleWait& wait) {
        // What no thread waits for directly is most likely the business of one that waits for nothing else.
        const auto unexplained =
            std::ranges::find_if(waits_, [&](const IdleWait* each) { return !is_explained(each); });
        const bool takes_rest = &wait == (unexplained == waits_.end() ? waits_.front() : *unexplained);
        for (const DescribedOperation& operation : operations_)
            if (operation.awaited_by ? operation.awaited_by == &wait : takes_rest)
                add(operation);

        report_.is_conclusive &= !wait.style.is_external;
        // Of the waits that can last, only those for the launcher and for a window's lock on this host limit their
        // sleep.
        const bool is_for_lock = wait.style.longest_sleep != forever;
        if (!is_explained(&wait) || is_for_lock) {
            // Otherwise it may be for a flush, a generalized request or a partition that is not ready.
            add_edges_to_all();
            report_.is_conclusive &= is_for_lock || !engine().transports.has_uncounted_events();
        }
    }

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
        if (const Traffic traffic = traffic_of(receive); !is_standing_receive(receive) && matters(receive, traffic))
            add_wait("waits for a message from", traffic);
    }

    void add_send(const DescribedOperation& send) {
        const Traffic traffic = traffic_of(send);
        if (send.is_being_cancelled) { // Any MPI call of the receiver answers that.
            add_edge(*send.peer);
            report_.is_conclusive &= !report_.uses_network; // So does its exit, which a network shows late.
        }
        if (matters(send, traffic))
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

    /// Whether a wait is for this operation, or the library would go on to do something once it has ended.
    bool matters(const DescribedOperation& operation, const Traffic& traffic) const {
        return operation.awaited_by || (first_untried_ && &operation >= first_untried_) || traffic.is_internal ||
               operation.completion->has_callback();
    }

    void add_wait(std::string_view words, const Traffic& traffic) {
        const int first_edge = report_.context_edge_count;
        bool has_plain_edge = false;
        const auto add_edge_unless_finalized = [&](ProcessId process) {
            if (traffic.comm && (has_finalized(process, *traffic.comm) || add_context_edge(process, *traffic.comm)))
                return;
            add_edge(process);
            has_plain_edge = true;
        };
        if (traffic.may_involve_anybody() || (!traffic.peer && traffic.is_internal)) {
            add_edges_to_all();
            has_plain_edge = true;
        } else if (traffic.peer) {
            add_edge_unless_finalized(*traffic.peer);
        } else {
            for (int rank = 0; rank < traffic.comm->peers.size(); ++rank)
                add_edge_unless_finalized(traffic.comm->peers.processes[rank]);
        }
        report_.is_bootstrapping |= !traffic.comm;
        if (!count_line())
            return;
        const int edge_count = has_plain_edge ? 0 : report_.context_edge_count - first_edge;
        add_line(words, traffic, !has_plain_edge && edge_count == 0 ? finalized_note : "");
        report_.lines[report_.line_count - 1].first_edge = first_edge;
        report_.lines[report_.line_count - 1].edge_count = edge_count;
    }

    /// Leaves it to mpirun whether the peer has finalized `comm`, if this rank cannot tell and the report has room.
    bool add_context_edge(ProcessId process, const Communicator& comm) {
        if (states_.has_other_ranks() || engine().processes.is_foreign(process) ||
            report_.context_edge_count == std::ssize(report_.context_edges))
            return false;
        const auto [members, rank] = find_member(comm, process);
        if (rank < 0)
            return false;
        const ContextId id = members.contexts[rank];
        report_.context_edges[report_.context_edge_count++] = {number(process), static_cast<std::uint32_t>(slot_of(id)),
                                                               generation_of(id)};
        return true;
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

    void add_edge(ProcessId process) {
        if (engine().processes.is_foreign(process)) // mpirun sees only its own job.
            report_.is_conclusive = false;
        else
            report_.waits_for.set(number(process) % WaitReport::most_ranks);
    }

    void add_edges_to_all() {
        report_.waits_for.set();
        for (const Communicator& comm : Communicator::all())
            report_.is_conclusive &= !comm.spans_jobs;
    }

    /// Whether the current list has room for one more line.
    bool count_line() { return ++lines_ <= longest_list_; }

    void end_list(fmt::format_string<int> rest) {
        if (longest_list_ > 0 && lines_ > longest_list_)
            add_line(fmt::format(rest, lines_ - longest_list_), std::nullopt, 0, "");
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
        line = {};
        line.process = peer ? number(*peer) : ReportLine::nobody;
        line.rank = rank;
        before.copy(line.before.data(), line.before.size() - 1);
        after.copy(line.after.data(), line.after.size() - 1);
    }

    const std::span<const IdleWait* const> waits_;
    const WaitStates& states_;
    WaitReport& report_;
    std::vector<DescribedOperation> operations_ = describe_operations();
    const CommunicatorIndex communicators_{destinations_of(operations_)};
    const DescribedOperation* first_untried_ = nullptr; ///< From here on, any operation may be awaited.
    int longest_list_ = 0;
    int lines_ = 0;
};

} // namespace

void describe_waits(std::span<const IdleWait* const> waits, const WaitStates& states, WaitReport& report) {
    Reporter(waits, states, report).run();
}

} // namespace cohort
