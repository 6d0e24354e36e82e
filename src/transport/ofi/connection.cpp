#include "transport/ofi/connection.hpp"

#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

/// The delivery check is suspended while a longer segment is being sent, since that may take any time and shows no
/// progress until it has arrived. If it is lost, the provider says so.
constexpr std::size_t largest_checked_segment = mebibyte;

/// How long to wait for the ack of a shutdown frame. A peer outside MPI sends none, but this is long enough for TCP to
/// retransmit the frame if it was lost.
constexpr Nanoseconds shutdown_linger = 500 * millisecond;

/// How long the provider gets to end its work on the stripes of a peer that has failed. It may never say that it has.
constexpr Nanoseconds time_to_let_go = second;

/// A handshake that gets no answer is repeated after this long, and then at ever longer intervals.
constexpr Nanoseconds handshake_timeout = 10 * millisecond;

} // namespace

Connection::Connection(TransportState& shared, InboundState& inbound, const Destination& peer)
    : cohort::Connection(Medium::network, peer.rails.front().endpoint->packet_limit()), shared_(shared),
      endpoint_(*peer.rails.front().endpoint), inbound_(inbound), process_(peer.process), key_(peer.key),
      failure_prefix_(peer.failure_prefix), rails_(peer.rails), fabric_address_(rails_.address(0)),
      segment_limit_(static_cast<Count>(
          std::min({largest_segment, peer.rails.front().remote.largest_message, endpoint_.address().largest_message}))),
      rdma_(endpoint_, fabric_address_, peer.endpoint_index),
      detector_(peer.rails.front().remote, peer.key, shared.self, peer.is_watched) {
    endpoint_.in_use = true;
    inbound.connection = this;
    shared.has_deferred_work = true; // The peer may have asked for an ack already.
}

// Frames.

bool Connection::try_send(const Header& header, const Buffer& payload, Count offset) {
    if (detector_.peer_has_exited()) [[unlikely]]
        return true; // No receive can match it any more.
    if (awaits_handshake()) [[unlikely]] {
        offer_handshake();
        packet_is_waiting_ = true;
        return false;
    }
    Header stamped = header;
    stamped.stamp = next_stamp_;
    packet_is_waiting_ = !send_frame(FrameKind::packet, stamped, payload, offset);
    if (packet_is_waiting_)
        return false;
    ++next_stamp_;
    ++sent_;
    return true;
}

/// The handshake is a request for an ack of nothing, which is safe to lose and to repeat.
void Connection::offer_handshake() {
    if (now() >= next_handshake_) {
        if (!send_control(FrameKind::ack_request))
            return;
        next_handshake_ = now() + ++handshakes_ * handshake_timeout;
    }
    accepted(-FI_EAGAIN);
}

bool Connection::send_control(FrameKind kind) {
    const bool is_sent = send_frame(kind, {.stamp = sent_, .sender = shared_.self}, bytes_at(nullptr, 0), 0);
    shared_.has_deferred_work |= !is_sent;
    return is_sent;
}

bool Connection::send_frame(FrameKind kind, const Header& header, const Buffer& payload, Count offset) {
    const std::size_t bytes = sizeof(Frame) + header.bytes;
    // Control frames are never injected, so that an error in one says which peer has gone.
    const bool injects = kind == FrameKind::packet && endpoint_.injects(bytes);
    if (!injects && !has_room_for(bytes))
        return accepted(-FI_EAGAIN);
    FrameBuffer& buffer = endpoint_.free_buffer();
    buffer.connection = this;
    new (buffer.bytes.data()) Frame{key_, inbound_.count, kind, header};
    pack(payload, offset, buffer.bytes.data() + sizeof(Frame), header.bytes);
    if (!accepted(injects ? endpoint_.inject(buffer, bytes, fabric_address_)
                          : endpoint_.send(buffer, bytes, fabric_address_)))
        return false;
    if (!injects)
        count_send(bytes);
    acknowledged_ = inbound_.count;
    if (inbound_.ack_is_due())
        inbound_.ack_wanted_at.reset();
    return true;
}

/// The limit bounds the memory that one peer which is outside MPI can tie up.
bool Connection::has_room_for(std::size_t bytes) const {
    const bool must_be_alone = last_must_be_alone_ || endpoint_.must_be_sent_alone(bytes);
    return sends_in_flight_ < (must_be_alone ? 1 : tunables.ofi_sends_in_flight);
}

void Connection::count_send(std::size_t bytes) {
    ++sends_in_flight_;
    last_must_be_alone_ = endpoint_.must_be_sent_alone(bytes);
}

bool Connection::accepted(long result) {
    shared_.has_posted = true;
    Alarm::note_work(Alarm::Level::late); // The provider may have to be polled to get it out.
    refusal_ = result;
    was_refused_lately_ |= result != 0;
    return result == 0;
}

void Connection::handle(const CompletionEntry& entry) {
    if (entry.error != 0 && !awaits_handshake())
        error_ = entry.error;
    if (entry.request->kind == WorkRequest::Kind::send) {
        --sends_in_flight_;
        endpoint_.recycle(static_cast<FrameBuffer&>(*entry.request));
        return;
    }
    auto& stripe = static_cast<Stripe&>(*entry.request);
    stripe.is_posted &= entry.error == 0 && !closing_;
    stripe.is_lost = entry.error != 0;
    if (!stripe.is_inbound) {
        --sends_in_flight_;
        segment_has_left_lately_ = true;
    }
    if (stripe.transfer && closing_)
        fail_stripe(stripe);
    else if (stripe.transfer && entry.error == 0)
        complete_segment(stripe, entry.bytes);
}

// Acknowledgements and shutdown.

void Connection::request_ack() {
    if (inbound_.confirmed != sent_ && ack_requested_at_ != sent_ && send_control(FrameKind::ack_request))
        ack_requested_at_ = sent_;
}

void Connection::send_deferred(Phase phase) {
    if (is_over())
        return;
    for (Stripe& stripe : stripes_)
        if (!stripe.is_posted && !stripe.is_lost)
            post_or_defer(stripe);

    const bool flushes = phase != Phase::running;
    if (flushes)
        request_ack();
    if (phase == Phase::finalizing && owes_shutdown() && !needs_peer() && send_control(FrameKind::shutdown)) {
        traffic_at_shutdown_ = sent_ + inbound_.count;
        shutdown_deadline_ = now() + shutdown_linger;
        inbound_.has_acked_shutdown = false;
        inbound_.wants_shutdown_ack = false; // Our shutdown acknowledges the peer's.
    }
    if (inbound_.wants_shutdown_ack && send_control(FrameKind::shutdown_ack))
        inbound_.wants_shutdown_ack = false;
    if (inbound_.ack_is_due() || (flushes && acknowledged_ != inbound_.count))
        send_control(FrameKind::ack);
}

bool Connection::is_flushed(Phase phase) const {
    if (is_over() || needs_peer())
        return is_over();
    if (detector_.is_refused() || inbound_.has_shut_down())
        return true;
    if (phase != Phase::finalizing)
        return acknowledged_ == inbound_.count;
    return !owes_shutdown() && (inbound_.has_acked_shutdown || now() >= shutdown_deadline_);
}

// Failure.

FailureDetector::Evidence Connection::take_evidence(Phase phase) {
    const bool may_wait_for_exited_peer =
        phase == Phase::running ? peer_has_shut_down() && needs_peer() : !is_flushed(phase);
    const long loss = error_ != 0 ? error_ : rdma_.error();
    FailureDetector::Evidence evidence{
        .provider_error = loss != 0 || refusal_ == -FI_EAGAIN ? loss : refusal_,
        .has_ever_heard = inbound_.has_ever_heard,
        .has_heard_lately = std::exchange(inbound_.has_heard_lately, false),
        .peer_has_shut_down = peer_has_shut_down(),
        .needs_peer = needs_peer(),
        .is_receiving = rdma_.is_busy(),
        .is_urgent = refusal_ != 0 || loss != 0 || is_transferring() || may_wait_for_exited_peer,
        .awaits_delivery = std::exchange(was_refused_lately_, false) || inbound_.confirmed != sent_,
    };
    for (const Stripe& stripe : stripes_) {
        evidence.is_receiving |= stripe.is_inbound;
        evidence.awaits_delivery &= stripe.is_inbound || next_segment(stripe).size() <= largest_checked_segment;
    }
    evidence.awaits_delivery &= !std::exchange(segment_has_left_lately_, false);
    packet_is_waiting_ = false; // Until the next attempt, unless it has been cancelled.
    return evidence;
}

void Connection::check_peer(Nanoseconds time, Phase phase) {
    if (has_failed_)
        return take_back_stripes(time);
    if (const std::optional<std::string> reason = detector_.check(time, take_evidence(phase), inbound_.confirmed))
        return report_failure(*reason);
    // A peer behind a firewall that refuses the probes may have had no reason to send anything.
    if (detector_.is_refused() && !inbound_.has_ever_heard)
        request_ack();
    if (!detector_.peer_has_exited())
        return rails_.probe(time, inbound_.rails, {key_, inbound_.count, {}, {.sender = shared_.self}});
    for (Stripe& stripe : stripes_) // It has finalized, so it wants no more data.
        if (Transfer* transfer = stripe.is_inbound ? nullptr : abandon(stripe))
            transfer->complete();
}

void Connection::report_failure(std::string_view reason) {
    has_failed_ = true;
    std::string message = fmt::format("{}: {}", failure_prefix_, reason);
    for (std::size_t rail = 1; rail < rails_.size(); ++rail)
        if (rails_.is_in_use(rail))
            message += fmt::format("; long messages also go from {}, unless COHORT_TUNE_OFI_RAILS is 1",
                                   rails_.describe(rail));
    shared_.directory.report_failure(process_, {MPI_ERR_OTHER, std::move(message)});
}

bool Connection::try_remove() {
    if (sends_in_flight_ > 0 || is_transferring() || !abandoned_.empty() || rdma_.has_abandoned_work())
        return false;
    rails_.remove_addresses();
    return true;
}

/// For one that the provider does not have, or no longer has.
void Connection::fail_stripe(Stripe& stripe) {
    const std::unique_ptr<Stripe> ended(&stripe);
    if (Transfer* transfer = retire(stripe))
        transfer->fail(closing_->error);
}

/// The rest of a message might still come from a lost host, if that returns, and land in memory that is the program's
/// again.
void Connection::take_back_stripes(Nanoseconds time) {
    if (!closing_ || stripes_.empty() || time < closing_->deadline)
        return;
    using enum TcpConnection::State;
    if (std::optional<TcpConnection> probe = std::exchange(closing_->probe, std::nullopt);
        probe && (probe->state() == connecting || probe->state() == failed))
        for (const Stripe& stripe : stripes_)
            reset_connections_to(rails_.remote(stripe.rail).subnet.address);
    while (!stripes_.empty())
        if (Transfer* transfer = abandon(stripes_.front()))
            transfer->fail(closing_->error);
}

void Connection::close(const Error& error) {
    has_failed_ = true;
    closing_ = {error, now() + time_to_let_go, std::nullopt};
    for (Stripe& stripe : stripes_) {
        if (!stripe.is_posted)
            fail_stripe(stripe);
        else if (stripe.is_inbound)
            rails_.endpoint(stripe.rail).cancel(stripe);
    }
    if (const EndpointAddress& remote = rails_.remote(0); !stripes_.empty() && remote.has_ip_address())
        closing_->probe = TcpConnection::open(remote.subnet.address, remote.liveness_port);
    rdma_.fail_all(error);
}

} // namespace cohort::ofi
