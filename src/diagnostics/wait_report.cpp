#include "diagnostics/wait_report.hpp"

#include "comm/communicator.hpp"
#include "control/wait_state.hpp"
#include "diagnostics/owner.hpp"
#include "p2p/long_wait.hpp"
#include "p2p/peer.hpp"
#include "p2p/receive.hpp"
#include "runtime/job.hpp"

#include <array>
#include <map>
#include <optional>

namespace cohort {
namespace {

// In the order of CollectiveKind.
// clang-format off
constexpr std::array collective_names{
    "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv",
    "alltoallw", "reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan",
    "neighbor_allgather", "neighbor_allgatherv", "neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
    "dist_graph_create", "comm_dup", "comm_split", "comm_create", "comm_create_group", "comm_create_from_group",
    "intercomm_create", "intercomm_merge", "comm_disconnect", "finalize", "win_create", "win_free", "win_fence",
    "win_post", "win_complete", "a one-sided operation"};
// clang-format on
static_assert(collective_names.size() == static_cast<std::size_t>(CollectiveKind::one_sided) + 1);

/// A message that this process wants, offers or holds.
struct Traffic {
    const Communicator* comm; ///< Null between processes that have no communicator yet.
    bool is_the_librarys;
    std::optional<ProcessId> peer; ///< Nothing stands for any source.
    Tag tag;

    /// A window's own communicator is the only one that never has a handle.
    bool is_on_window() const { return comm && comm->handle == 0; }
    bool is_partitioned() const { return comm && !comm->partitioned_requests.empty() && tag >> 62 != 0; }
    std::size_t collective() const { return tag & 0xff; }

    /// Where a window's target is asked for a lock, any member may be holding it.
    bool may_involve_anybody() const {
        return is_on_window() && (!is_the_librarys || CollectiveKind(collective()) == CollectiveKind::one_sided);
    }

    std::string where() const {
        if (!comm || is_on_window())
            return comm ? " on a window" : "";
        if (!comm->name.empty())
            return " on " + comm->name;
        return comm->is_inter() ? " on an intercommunicator" : fmt::format(" on a communicator of {}", comm->size());
    }

    /// As in "with tag 5 on MPI_COMM_WORLD".
    std::string circumstances() const {
        const std::string place = where();
        if (!is_the_librarys)
            return (tag == MPI_ANY_TAG ? "with any tag" : fmt::format("with tag {}", tag)) + place;
        if (is_partitioned() || collective() >= collective_names.size())
            return "in a partitioned transfer" + place;
        return fmt::format("in {}{}", collective_names[collective()], place);
    }
};

Traffic inbound(const Context& context, const MatchingContext& matching, const Pattern& pattern) {
    Traffic traffic{owner_of(&context), is_internal(matching.id), std::nullopt, pattern.tag};
    if (pattern.source != MPI_ANY_SOURCE)
        traffic.peer =
            traffic.is_the_librarys ? ProcessId{pattern.source} : traffic.comm->peers.processes[pattern.source];
    return traffic;
}

/// The membership in which `process` is, with its rank there. The rank is negative if there is none.
std::pair<const Membership&, int> find_member(const Communicator& comm, ProcessId process) {
    const Membership& membership = comm.peers.processes.contains(process) ? comm.peers : comm.local;
    return {membership, membership.processes.rank_of(process)};
}

/// Finds the communicator of a message that this process has sent. The envelope names only the receiver's context.
class SentOn {
public:
    SentOn() {
        for (const Context* context : Context::all())
            if (const Communicator* comm = owner_of(context))
                for (const Membership* membership : {&comm->local, &comm->peers})
                    add(*comm, *membership);
    }

    Traffic traffic_of(const Envelope& envelope) const {
        Traffic traffic{nullptr, is_internal(envelope.matching), envelope.destination, envelope.tag};
        const ContextId theirs{static_cast<std::uint64_t>(envelope.matching) & ~std::uint64_t{1}};
        for (const Key& key : {Key{theirs, everybody}, Key{theirs, envelope.destination}})
            for (auto [entry, end] = comms_.equal_range(key); entry != end; ++entry)
                if (const auto [membership, rank] = find_member(*entry->second, envelope.destination);
                    rank >= 0 && membership.contexts[rank] == theirs)
                    traffic.comm = entry->second;
        return traffic;
    }

private:
    using Key = std::pair<ContextId, ProcessId>;
    static constexpr ProcessId everybody{-1};

    void add(const Communicator& comm, const Membership& membership) {
        if (membership.contexts.all_agree())
            comms_.emplace(Key{membership.contexts[0], everybody}, &comm);
        else
            for (int rank = 0; rank < membership.size(); ++rank)
                if (const Peer* peer = Peer::if_met(membership.processes[rank]); peer && !peer->unanswered.empty())
                    comms_.emplace(Key{membership.contexts[rank], peer->id}, &comm);
    }

    std::multimap<Key, const Communicator*> comms_;
};

class Reporter {
public:
    Reporter(const LongWait& wait, WaitStateTable& wait_states, WaitReport& report)
        : wait_(wait), wait_states_(wait_states), report_(report) {}

    void run() {
        report_.line_count = 0;
        report_.waits_for.reset();
        report_.is_bootstrapping = false;
        report_.uses_network = transports.network != nullptr;
        const bool has_transfers =
            transports.shared_memory->has_transfers() || (transports.network && transports.network->has_transfers());
        report_.is_conclusive = !has_transfers && !any_receive_awaits_link() && !wait_.style.is_for_launcher;

        for (const Context* context : Context::all())
            if (context)
                add_receives(*context);
        for (int process = 0; process < Job::get().size; ++process)
            if (Peer* peer = Peer::if_met(ProcessId{process}))
                add_sends(*peer);
        for (Peer& peer : Peer::backlogged())
            add_backlog(peer);
        if (!is_explained_ || wait_.style.longest_sleep != forever) {
            // It may be a lock in shared memory, a flush, a generalized request or a partition that is not ready.
            report_.waits_for.set();
            report_.is_conclusive &= !report_.uses_network;
        }
        end_list("waits for {} more");

        for (const Context* context : Context::all())
            if (context)
                add_held_messages(*context);
        end_list("holds {} more");
    }

private:
    static constexpr int longest_list = std::tuple_size_v<decltype(WaitReport::lines)> / 2 - 1;

    void add_receives(const Context& context) {
        for (const MatchingContext* matching : {&context.user, &context.internal}) {
            for (const Posted* posted : matching->awaited()) {
                const Traffic traffic = inbound(context, *matching, posted->pattern);
                const bool only_serves = traffic.is_on_window() && !traffic.is_the_librarys;
                if (!only_serves && matters(traffic, static_cast<const Receive*>(posted)->completion))
                    add_wait("waits for a message from", traffic);
            }
            for (const Probing& probing : Probing::all) {
                if (&probing.matching == matching) {
                    is_explained_ = true;
                    add_wait("waits for a message from", inbound(context, *matching, probing.pattern));
                }
            }
        }
    }

    void add_sends(const Peer& peer) {
        report_.is_conclusive &= peer.awaiting_data.empty();
        for (const PendingSend& send : pending_sends(peer)) {
            const Traffic traffic = sent_on_.traffic_of(send.envelope);
            if (send.is_being_cancelled) // Any MPI call of the receiver answers that.
                allow(peer.id);
            if (matters(traffic, *send.completion))
                add_wait(fmt::format("waits for a receive of its {} bytes by", send.bytes), traffic);
        }
    }

    void add_backlog(Peer& peer) {
        const bool has_link = peer.link() != nullptr;
        // The address may be on its way, and libfabric refuses packets while it connects.
        report_.is_conclusive &= dynamic_cast<shm::Link*>(peer.link()) != nullptr;
        allow(peer.id);
        if (count_line())
            add_remark("waits for", peer.id, number(peer.id), has_link ? "to take in its messages" : "to start MPI");
    }

    void add_held_messages(const Context& context) {
        for (const MatchingContext* matching : {&context.user, &context.internal}) {
            for (const Message& message : matching->messages()) {
                const Header& header = message.header;
                const Traffic traffic{owner_of(&context), is_internal(matching->id), header.sender, header.tag};
                if (count_line())
                    add_remark(fmt::format("holds an unmatched message of {} bytes from",
                                           message_bytes(header, message.payload())),
                               traffic, "");
            }
        }
    }

    /// Whether the wait is for this operation, or the library would go on to do something once it is over.
    bool matters(const Traffic& traffic, Completion& completion) {
        constexpr int most_trials = 1024; // Each may take as long as there are requests.
        if (++trials_ > most_trials)
            return true;
        const bool is_awaited = completion.would_satisfy(wait_.over);
        is_explained_ |= is_awaited;
        return is_awaited || traffic.is_the_librarys || completion.has_callback();
    }

    void add_wait(std::string_view words, const Traffic& traffic) {
        bool is_hopeless = true;
        const auto allow_if_able = [&](ProcessId process) {
            if (traffic.comm && has_finalized(process, *traffic.comm))
                return;
            allow(process);
            is_hopeless = false;
        };
        if (traffic.may_involve_anybody() || (!traffic.peer && traffic.is_the_librarys)) {
            report_.waits_for.set();
            is_hopeless = false;
        } else if (traffic.peer) {
            allow_if_able(*traffic.peer);
        } else {
            for (int rank = 0; rank < traffic.comm->peers.size(); ++rank)
                allow_if_able(traffic.comm->peers.processes[rank]);
        }
        report_.is_bootstrapping |= !traffic.comm;
        if (count_line())
            add_remark(words, traffic, is_hopeless ? ", which has been finalized there" : "");
    }

    bool has_finalized(ProcessId process, const Communicator& comm) const {
        const auto [membership, rank] = find_member(comm, process);
        if (rank < 0 || !Job::get().under_mpirun) // An agent's board has no other rank's notice.
            return false;
        const ContextId id = membership.contexts[rank];
        const auto& retired = wait_states_[number(process)].retired_generations;
        return slot_of(id) < retired.size() && generation_of(id) < retired[slot_of(id)];
    }

    /// Only a job on several hosts can have more ranks, and there nobody reads the releasers.
    void allow(ProcessId process) {
        if (static_cast<std::size_t>(number(process)) < WaitReport::most_ranks)
            report_.waits_for.set(number(process));
    }

    /// Whether the current list has room for one more.
    bool count_line() { return ++lines_ <= longest_list; }

    void end_list(fmt::format_string<int> rest) {
        if (lines_ > longest_list)
            add_remark(fmt::format(rest, lines_ - longest_list), std::nullopt, 0, "");
        lines_ = 0;
    }

    void add_remark(std::string_view words, const Traffic& traffic, std::string_view note) {
        const std::string after = traffic.circumstances().append(note);
        if (!traffic.peer)
            return add_remark(words, std::nullopt, 0, "any rank " + after);
        const int rank = traffic.comm ? find_member(*traffic.comm, *traffic.peer).second : MPI_UNDEFINED;
        add_remark(words, traffic.peer, rank >= 0 ? rank : number(*traffic.peer), after);
    }

    void add_remark(std::string_view before, std::optional<ProcessId> peer, int rank, std::string_view after) {
        ReportLine& line = report_.lines.at(report_.line_count++);
        line = {.before{}, .process = peer ? number(*peer) : ReportLine::nobody, .rank = rank, .after{}};
        before.copy(line.before.data(), line.before.size() - 1);
        after.copy(line.after.data(), line.after.size() - 1);
    }

    const LongWait& wait_;
    WaitStateTable& wait_states_;
    WaitReport& report_;
    const SentOn sent_on_;
    bool is_explained_ = false; ///< Whether an operation has been found that ends the wait by itself.
    int trials_ = 0;
    int lines_ = 0;
};

} // namespace

void describe_wait(const LongWait& wait, WaitStateTable& wait_states, WaitReport& report) {
    Reporter(wait, wait_states, report).run();
}

} // namespace cohort
