#include "comm/recovery.hpp"

#include "p2p/control_message.hpp"
#include "p2p/operations.hpp"
#include "runtime/abort.hpp"

#include <algorithm>

namespace cohort {
namespace {

using MessageKind = RecoveryMessage::Kind;

/// Its place in Damage::first_abandoned.
std::size_t series_of(Tag tag) {
    return collective_kind_of(tag) == CollectiveKind::check ? 2 : call_of(tag) % 2;
}

/// In any communicator. From then on a member may have dropped one that others still use, or may never have got it.
bool has_seen_failure() {
    return !engine().processes.failed().empty();
}

} // namespace

Recovery& Recovery::of(Communicator& comm) {
    if (!comm.recovery)
        comm.recovery = std::make_unique<Recovery>(comm);
    return *comm.recovery;
}

Recovery::Recovery(Communicator& comm)
    : Operation(nullptr), comm_(comm), groups_(comm, Team(comm.local, comm.context.internal, 0, CallMode::nonblocking)),
      consensus_(members().rank, members().size()) {}

Recovery::~Recovery() {
    say_gone();
}

// Failures.

void Recovery::note_failure(ProcessId process) {
    const Ref<Communicator> alive = &comm_;
    const int rank = members().processes.rank_of(process);
    failed_.push_back(rank);
    comm_.context.internal.set_interruptions(*this);
    update_wildcards();
    consensus_.note_failed(rank);
    note_gone(rank);
}

void Recovery::acknowledge(int count) {
    acknowledged_ = std::clamp(count, acknowledged_, static_cast<int>(failed_.size()));
    update_wildcards();
}

void Recovery::update_wildcards() {
    MatchingContext& user = comm_.context.user;
    user.wildcard_failure = nullptr;
    for (const int rank : std::span(failed_).subspan(acknowledged_)) {
        const ProcessId process = members().processes[rank];
        if (comm_.is_private || !comm_.peers.processes.contains(process))
            continue;
        wildcard_failure_.emplace(
            MPIX_ERR_PROC_FAILED,
            fmt::format("{}; MPI_ANY_SOURCE cannot wait until MPIX_Comm_ack_failed has acknowledged that",
                        engine().processes.peer(process).error().message));
        user.wildcard_failure = &*wildcard_failure_;
        return interrupt_operations(user, [&](const Description& each) {
            return each.peer || each.outlasts_failures ? nullptr : user.wildcard_failure;
        });
    }
}

/// A job that does not tolerate faults takes no member's word for one.
Error Recovery::failure_of(int rank) const {
    if (rank == RecoveryMessage::nobody || !engine().processes.has_failed(members().processes[rank]))
        return {MPIX_ERR_PROC_FAILED, fmt::format("a member of {} has failed", comm_.description())};
    return {MPIX_ERR_PROC_FAILED, engine().processes.peer(members().processes[rank]).error().message};
}

void Recovery::accept_failure(int rank) const {
    if (rank != RecoveryMessage::nobody && rank != members().rank && engine().monitor)
        engine().monitor->accept_failure(members().processes[rank]);
}

// Damage.

void Recovery::revoke() {
    add_damage({.is_revoked = true});
}

void Recovery::abandon(Tag tag) {
    if (!is_for_all_members(tag) || interruption_of(comm_.context.internal, tag))
        return;
    Damage damage{.first_abandoned = comm_.next_calls()};
    if (call_of(tag) != 0)
        damage.first_abandoned.at(series_of(tag)) = call_of(tag);
    add_damage(damage);
}

const Error* Recovery::interruption_of(const MatchingContext& matching, Tag tag) const {
    if (revocation_)
        return &*revocation_;
    const bool is_abandoned = abandonment_ && is_internal(matching.id) && is_for_all_members(tag) &&
                              (call_of(tag) == 0 || call_of(tag) >= damage_.first_abandoned.at(series_of(tag)));
    return is_abandoned ? &*abandonment_ : nullptr;
}

void Recovery::add_damage(const Damage& damage, std::optional<int> informant) {
    if (damage_.is_revoked || !damage_.merge(damage))
        return;
    const Ref<Communicator> alive = &comm_;
    informed_.clear();
    if (informant && damage == damage_)
        informed_.insert(*informant);
    spread_damage();

    if (damage_.is_revoked) {
        // The program cannot revoke the communicator of a window or a file. The library does, over a failure.
        revocation_ = comm_.is_private ? failure() : Error(MPIX_ERR_REVOKED, comm_.description() + " has been revoked");
        comm_.routes = {};
        inform_receivers();
        comm_.context.user.set_interruptions(*this);
        apply_interruptions(comm_.context.user);
    } else {
        abandonment_ = failure();
    }
    comm_.context.internal.set_interruptions(*this);
    apply_interruptions(comm_.context.internal);
    settle();
}

void Recovery::spread_damage() {
    if (damage_ == Damage())
        return;
    const int size = members().size();
    const int own = members().rank;
    for (int distance = 1; distance < size; distance *= 2) {
        int rank = (own + distance) % size;
        while (rank != own && consensus_.is_absent(rank))
            rank = (rank + 1) % size;
        if (rank != own && informed_.insert(rank).second)
            send_damage(rank, MessageKind::news);
    }
}

/// A revocation takes pending sends back. Their receivers must hear of it first, or would take a later message for one.
void Recovery::inform_receivers() {
    std::set<int> ranks;
    for (const Operation* operation : all_operations())
        if (const Description each = operation->describe();
            each.kind == Kind::send && each.own_context == static_cast<std::uint64_t>(comm_.context.user.id))
            ranks.insert(members().processes.rank_of(*each.peer));
    for (const int rank : ranks)
        if (rank != members().rank && !consensus_.is_absent(rank) && informed_.insert(rank).second)
            send_damage(rank, MessageKind::news);
}

void Recovery::send_damage(int rank, MessageKind kind) {
    if (kind == MessageKind::news) {
        ++unanswered_[rank];
        asked_.insert(rank);
    }
    send(rank,
         {.kind = kind, .damage = damage_, .failed_rank = failed_.empty() ? RecoveryMessage::nobody : failed_.front()});
}

// Agreements.

void Recovery::agree(Ballot own, Completion& completion, Decided decided) {
    const Ref<Communicator> alive = &comm_;
    own.acknowledged.assign(failed_.begin(), failed_.begin() + acknowledged_);
    std::ranges::sort(own.acknowledged);
    has_agreed_ = true;
    awaiters_[consensus_.start(std::move(own))] = {&completion, std::move(decided)};
    completion.expect();
    settle();
}

void Recovery::start_closing() {
    if (comm_.is_closed || is_closing())
        return;
    agree({}, closing_, [this](const Ballot& /*decision*/) {
        comm_.is_closed = true;
        say_gone();
    });
}

void Recovery::take_decision(std::uint64_t number, const Ballot& decision) {
    const Awaiter awaiter = std::move(awaiters_.extract(number).mapped());
    if (std::ranges::binary_search(decision.failed, members().rank) && awaiter.completion != &closing_)
        fail_this_process(MPI_ERR_OTHER,
                          "the other members of a communicator have agreed that this process has failed");
    for (const int rank : decision.failed)
        accept_failure(rank);
    try {
        awaiter.decided(decision);
    } catch (Error& error) {
        awaiter.completion->record(std::move(error));
    }
    awaiter.completion->finish();
}

// Messages.

void Recovery::send(int rank, RecoveryMessage message) const {
    message.sender_context = comm_.context.id();
    send_control_message(members().processes[rank], members().contexts[rank], message.bytes());
}

void Recovery::receive(ProcessId sender, const RecoveryMessage& message) {
    const Ref<Communicator> alive = &comm_;
    const int rank = members().processes.rank_of(sender);
    if (rank < 0 || rank == members().rank || !message.fits(members().size()))
        return;
    if (message.kind == MessageKind::gone)
        return note_gone(rank);
    correspondents_.insert(rank);

    if (message.kind == MessageKind::consensus) {
        consensus_.receive(rank, message.step);
    } else {
        accept_failure(message.failed_rank);
        add_damage(message.damage, rank);
    }
    if (message.kind == MessageKind::news)
        send_damage(rank, MessageKind::answer); // Only now that the news has been passed on.
    else if (const auto entry = unanswered_.find(rank);
             message.kind == MessageKind::answer && entry != unanswered_.end() && --entry->second == 0)
        unanswered_.erase(entry);
    settle();
}

void Recovery::note_gone(int rank) {
    unanswered_.erase(rank);
    correspondents_.erase(rank);
    consensus_.note_absent(rank);
    if (!comm_.is_closed)
        spread_damage();
    settle();
}

/// Without a failure, a member that waits for this one has made a mistake.
void Recovery::say_gone() try {
    unanswered_.clear();
    for (const int rank : std::exchange(correspondents_, {}))
        if (has_seen_failure())
            send(rank, {.kind = MessageKind::gone});
    if (awaiters_.empty()) {
        stop_tracking();
        kept_ = nullptr;
    }
} catch (const std::exception&) {
    abort_job_over_exception();
}

/// Does what the agreements have left to do. The caller must hold the communicator, which this may let go of.
void Recovery::settle() {
    while (!consensus_.outbox.empty() || !consensus_.decisions.empty()) {
        for (auto& [rank, step] : std::exchange(consensus_.outbox, {}))
            send(rank, {.kind = MessageKind::consensus, .step = std::move(step)});
        for (const auto& [number, decision] : std::exchange(consensus_.decisions, {}))
            take_decision(number, decision);
    }
    const bool waits = !awaiters_.empty() || !unanswered_.empty();
    kept_ = waits ? &comm_ : nullptr;
    if (waits)
        track();
    else
        stop_tracking();
}

// Waiting.

std::vector<int> Recovery::awaited() const {
    std::vector<int> ranks = consensus_.awaited();
    for (const auto& [rank, count] : unanswered_)
        ranks.push_back(rank);
    return ranks;
}

Operation::Description Recovery::describe() const {
    const std::vector<int> ranks = awaited();
    const auto context = static_cast<std::uint64_t>(comm_.context.internal.id);
    return {.kind = ranks.empty() ? Kind::transfer : Kind::probe,
            .peer = ranks.empty() ? std::nullopt : std::optional(members().processes[ranks.front()]),
            .context = context,
            .tag = collective_tag(CollectiveKind::agreement),
            .own_context = context};
}

bool Recovery::wake_peer_if_away(Nanoseconds time) {
    bool may_wake = false;
    for (const int rank : awaited())
        may_wake |= engine().processes.peer(members().processes[rank]).wake_if_away(PeerDemand::answer, time);
    return may_wake;
}

/// If that cannot be told at once, this asks the member.
bool Recovery::is_found_gone(int rank) {
    if (rank == members().rank || consensus_.is_absent(rank))
        return false;
    if (engine().processes.peer(members().processes[rank]).state() == Peer::State::finalized) {
        note_gone(rank);
        return true;
    }
    if (has_seen_failure() && !asked_.contains(rank) && !comm_.is_closed)
        send_damage(rank, MessageKind::news);
    return false;
}

void Recovery::check(std::span<const Description> pending) {
    const Ref<Communicator> alive = &comm_;
    for (const Description& each : pending)
        if (const int rank = each.peer ? members().processes.rank_of(*each.peer) : MPI_UNDEFINED; rank >= 0)
            is_found_gone(rank);
    while (std::ranges::any_of(awaited(), [&](int rank) { return is_found_gone(rank); })) {
    }
    settle();
    if (!has_seen_failure())
        return;

    const Error error =
        failed_.empty()
            ? Error(MPIX_ERR_PROC_FAILED,
                    fmt::format("a member has left {} after the failure of another process", comm_.description()))
            : failure();
    for (const MatchingContext* matching : {&comm_.context.user, &comm_.context.internal})
        interrupt_operations(*matching, [&](const Description& each) {
            return each.peer && consensus_.is_absent(members().processes.rank_of(*each.peer)) ? &error : nullptr;
        });

    if (failed_.empty())
        return;
    const auto is_collective = [](const Description& each) {
        return is_internal(MatchingId{*each.own_context}) && is_for_all_members(each.tag);
    };
    stalled_since_ = std::ranges::any_of(pending, is_collective) ? std::min(stalled_since_, now()) : forever;
    if (stalled_since_ <= now() - patience)
        for (const Description& each : pending)
            if (is_collective(each))
                abandon(each.tag);
}

} // namespace cohort
