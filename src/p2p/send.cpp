#include "p2p/send.hpp"

#include "base/pool.hpp"
#include "p2p/long_wait.hpp"
#include "p2p/progress.hpp"
#include "p2p/status.hpp"

#include <array>
#include <map>
#include <set>

namespace cohort {

/// A synchronous or announced message, from its first packet until the receiver has all that it needs.
struct UnansweredSend final : Transfer, Pooled {
    UnansweredSend(const Envelope& address, const Buffer& message, Completion& waiting)
        : Transfer(message), envelope(address), type(message.type), completion(waiting) {
        completion.expect();
    }

    void finish() override {
        completion.finish();
        delete this;
    }

    Envelope envelope;
    Ref<const Datatype> type;
    Completion& completion;
    MPI_Status* cancelling = nullptr;
};

namespace {

/// By destination. The program's exit handlers may still use it.
auto& being_cancelled = *new std::set<std::pair<ProcessId, Serial>>;

struct LeavingTail final : Transfer, Pooled {
    LeavingTail(Peer& to, const Buffer& message, Completion& waiting)
        : Transfer(bytes_at(message.data() + Head::length, message.bytes() - Head::length)), peer(to),
          completion(waiting) {
        bytes = buffer.bytes();
        peer.tail_is_leaving = true;
        completion.expect();
    }

    void finish() override {
        peer.tail_is_leaving = false;
        completion.finish();
        delete this;
    }

    Peer& peer;
    Completion& completion;
};

/// A wrong guess costs the receiver memory and a copy, so it takes a streak that would have been right. A longer streak
/// would cost more after each stray miss than the miss itself. Waiting for the last tail to leave means a poll between
/// guesses, so that the wrong ones amount to no more than the network holds before `unawaited` comes back.
bool should_push_early(Peer& peer, const Buffer& message) {
    constexpr std::uint64_t convincing_streak = 2;
    return peer.waiting_receives_in_a_row >= convincing_streak && peer.unanswered.empty() && !peer.tail_is_leaving &&
           peer.eager_limit() >= 0 && message.is_contiguous() && peer.link()->pushes_early(message.bytes());
}

[[gnu::noinline]] bool try_push_early(Peer& peer, const Envelope& envelope, const Buffer& message,
                                      Completion& completion) {
    struct {
        Head head;
        std::array<std::byte, Head::length> start;
    } payload;
    payload.head = {message.bytes(), peer.link()->early_ticket()};
    pack(message, 0, payload.start.data(), Head::length);
    if (!peer.try_send_value(header_for(envelope, PacketKind::head, 0), &payload, sizeof payload))
        return false;
    peer.link()->push(*new LeavingTail(peer, message, completion), payload.head.ticket);
    return true;
}

void announce(Peer& peer, const Envelope& envelope, const Buffer& message) {
    const auto address = message.is_contiguous() ? reinterpret_cast<std::uintptr_t>(message.data()) : 0;
    const Announcement announcement{message.bytes(), address};
    peer.send_value(header_for(envelope, PacketKind::announce, 0), &announcement, sizeof announcement);
}

/// A process that only sends must still hear when it is told to throttle.
void poll_now_and_then(ProcessId destination, Count bytes) {
    constexpr int sends_between_polls = 32;
    static int sends = 0;
    // Of the messages that could go express, one in each lap of the ring comes here, and stands for many.
    sends += express_links[number(destination)] && bytes <= shm::Link::medium_limit ? sends_between_polls / 4 : 1;
    if (sends >= sends_between_polls) {
        sends = 0;
        poll_transports();
    }
}

void complete_as_cancelled(ProcessId destination, Serial serial) {
    accept_answer({.kind = PacketKind::retracted, .sender = destination, .context = serial}, nullptr);
    // Its receiver may never make room for them.
    if (Peer& peer = Peer::of(destination); peer.unanswered.empty())
        peer.drop_cancellations();
}

} // namespace

Serial start_send(const Envelope& envelope, const Buffer& message, Completion& completion, SendMode mode) {
    const Count bytes = message.bytes();
    poll_now_and_then(envelope.destination, bytes);
    Peer& peer = Peer::of(envelope.destination);
    const bool is_short = bytes <= peer.eager_limit();
    if (is_short && mode != SendMode::synchronous) {
        const Header header = header_for(envelope, PacketKind::eager, bytes);
        if (mode == SendMode::nonblocking)
            peer.send_or_hold_back(header, message, bytes, completion);
        else
            peer.send(header, message, bytes, completion);
        return 0;
    }
    if (mode != SendMode::synchronous && should_push_early(peer, message) &&
        try_push_early(peer, envelope, message, completion))
        return 0;

    const Serial serial = ++peer.last_sent;
    peer.unanswered[serial] = new UnansweredSend(envelope, message, completion);
    if (is_short)
        peer.send(header_for(envelope, PacketKind::synchronous, bytes), message, bytes, completion);
    else
        announce(peer, envelope, message);
    return serial;
}

void cancel_send(ProcessId destination, Serial serial, MPI_Status& status) {
    Peer& peer = Peer::of(destination);
    const auto found = peer.unanswered.find(serial);
    if (found == peer.unanswered.end() || std::exchange(found->second->cancelling, &status))
        return;
    if (peer.try_withdraw(serial))
        return complete_as_cancelled(destination, serial);
    being_cancelled.emplace(destination, serial);
    notify_threads(); // One that sleeps with no time limit must poll now.
    peer.tell(PacketKind::retract, serial);
}

bool any_send_is_being_cancelled() {
    return !being_cancelled.empty();
}

bool cancel_sends_to_finalized_peers() {
    bool any = false;
    for (auto next = being_cancelled.begin(); next != being_cancelled.end();) {
        const auto [peer, serial] = *next;
        if (const Link* link = Peer::of(peer).link(); link && link->peer_has_finalized()) {
            ++next;
            complete_as_cancelled(peer, serial);
            any = true;
        } else {
            next = being_cancelled.upper_bound({peer, UINT64_MAX});
        }
    }
    return any;
}

std::vector<PendingSend> pending_sends(const Peer& peer) {
    std::vector<PendingSend> sends;
    for (const auto& [serial, send] : std::map(peer.unanswered.begin(), peer.unanswered.end()))
        sends.push_back({send->envelope, send->buffer.bytes(), &send->completion, send->cancelling != nullptr});
    return sends;
}

void accept_answer(const Header& header, const std::byte* payload) {
    Peer& peer = Peer::of(header.sender);
    const auto entry = peer.unanswered.extract(header.context);
    if (entry.empty())
        return;
    UnansweredSend& send = *entry.mapped();
    if (send.cancelling) [[unlikely]]
        being_cancelled.erase({header.sender, header.context});

    if (header.kind == PacketKind::grant) {
        const auto grant = read_payload<Grant>(payload);
        send.bytes = std::min(grant.bytes, send.buffer.bytes());
        const bool would_have_hit = grant.was_waiting && grant.ticket != no_ticket;
        peer.waiting_receives_in_a_row = would_have_hit ? peer.waiting_receives_in_a_row + 1 : 0;
        if (grant.ticket != no_ticket) {
            peer.link()->push(send, grant.ticket);
            return;
        }
        const Header data{.kind = PacketKind::data, .sender = transports.self, .context = header.context};
        peer.send(data, send.buffer, send.bytes, send.completion);
    } else if (header.kind == PacketKind::retracted && send.cancelling) {
        set_cancelled(*send.cancelling, true);
    }
    send.finish();
}

void stop_pushing_early(ProcessId destination) {
    Peer::of(destination).waiting_receives_in_a_row = 0;
}

} // namespace cohort
