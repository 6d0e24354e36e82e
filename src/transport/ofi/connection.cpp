#include "transport/ofi/connection.hpp"

#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

/// Some providers report no limit, but cannot count further.
constexpr std::uint64_t largest_segment = std::uint64_t{1} << 30;

/// The delivery check is suspended while a longer segment is being sent, since that may take any time and shows no
/// progress until it has arrived. If it is lost, the provider says so.
constexpr std::size_t largest_checked_segment = mebibyte;

/// How long to wait for the ack of a shutdown frame. A peer outside MPI sends none, but this is long enough for TCP to
/// retransmit the frame if it was lost.
constexpr Nanoseconds shutdown_linger = 500 * millisecond;

/// A handshake that gets no answer is repeated after this long, and then at ever longer intervals.
constexpr Nanoseconds handshake_timeout = 10 * millisecond;

} // namespace

Connection::Connection(TransportState& shared, Endpoint& endpoint, InboundState& inbound, Destination peer)
    : cohort::Connection(Medium::network, endpoint.packet_limit()), shared_(shared), endpoint_(endpoint),
      inbound_(inbound), peer_(std::move(peer)), fabric_address_(endpoint.insert_address(peer_.address)),
      segment_limit_(static_cast<Count>(
          std::min({largest_segment, peer_.address.largest_message, endpoint.address().largest_message}))),
      detector_(peer_.address, peer_.key, shared.self) {
    endpoint.in_use = true;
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
    new (buffer.bytes.data()) Frame{peer_.key, inbound_.count, kind, header};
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

// Transfers. A key is the tag of the first segment.

RemoteKey Connection::register_target(Transfer& target, bool source_is_contiguous) {
    if (target.bytes <= least_packet_limit || !source_is_contiguous || !target.buffer.is_contiguous() ||
        !endpoint_.has_safe_tagged_messages())
        return no_key;
    const RemoteKey first_tag = endpoint_.reserve_tags((target.bytes - 1) / segment_limit_ + 1);
    auto tagged = std::make_unique<TaggedTransfer>(target, first_tag, /*inbound=*/true);
    tagged->connection = this;
    if (post(*tagged) != 0)
        return no_key; // The provider is full, or cannot register the buffer. Packets need neither.
    transfers_.push_back(*tagged.release());
    return first_tag;
}

void Connection::put(Transfer& source, RemoteKey key) {
    if (!source.buffer.is_contiguous()) // The failure ends the transfer.
        return report_failure("it asked for a scattered message in one piece");
    ++sent_;
    start_transfer(source, key, /*inbound=*/false);
}

void Connection::start_transfer(Transfer& transfer, RemoteKey key, bool inbound) {
    assert(transfer.bytes >= 1);
    TaggedTransfer& tagged = *new TaggedTransfer(transfer, key, inbound);
    tagged.connection = this;
    transfers_.push_back(tagged);
    post_or_defer(tagged);
}

std::span<std::byte> Connection::next_segment(const TaggedTransfer& tagged) const {
    const Transfer& transfer = *tagged.transfer;
    return {transfer.buffer.data() + tagged.done,
            static_cast<std::size_t>(std::min(transfer.bytes - tagged.done, segment_limit_))};
}

/// The verbs provider's cache registers everything for writing, which read-only memory refuses.
long Connection::register_segment(TaggedTransfer& tagged) {
    const std::span<std::byte> segment = next_segment(tagged);
    if (tagged.copy.empty()) {
        const long result = endpoint_.register_memory(tagged, segment, tagged.is_inbound ? FI_RECV : FI_SEND);
        if (result == 0 || result == -FI_EAGAIN || result == -FI_ENOMEM || tagged.is_inbound)
            return result;
        tagged.copy.assign(segment.begin(), segment.end());
    }
    return endpoint_.register_memory(tagged, tagged.copy, FI_SEND);
}

long Connection::post(TaggedTransfer& tagged) {
    std::span<std::byte> segment = next_segment(tagged);
    tagged.is_posted = false;
    if (!tagged.is_inbound && !has_room_for(segment.size()))
        return -FI_EAGAIN;
    long result = tagged.region ? 0 : register_segment(tagged);
    if (!tagged.copy.empty())
        segment = tagged.copy;
    if (result == 0)
        result = tagged.is_inbound ? endpoint_.receive_tagged(tagged, segment, tagged.tag)
                                   : endpoint_.send_tagged(tagged, segment, fabric_address_, tagged.tag);
    tagged.is_posted = result == 0;
    if (tagged.is_posted && !tagged.is_inbound)
        count_send(segment.size());
    return result;
}

void Connection::post_or_defer(TaggedTransfer& tagged) {
    shared_.has_deferred_work |= !accepted(post(tagged));
}

void Connection::handle(const CompletionEntry& entry) {
    if (entry.error != 0 && !awaits_handshake())
        error_ = entry.error;
    if (entry.request->kind == WorkRequest::Kind::send) {
        --sends_in_flight_;
        endpoint_.recycle(static_cast<FrameBuffer&>(*entry.request));
        return;
    }
    auto& tagged = static_cast<TaggedTransfer&>(*entry.request);
    if (!tagged.is_inbound) {
        --sends_in_flight_;
        segment_has_left_lately_ = true;
    }
    if (tagged.transfer && entry.error == 0)
        complete_segment(tagged, entry.bytes);
}

void Connection::complete_segment(TaggedTransfer& tagged, std::size_t bytes) {
    const std::size_t expected = next_segment(tagged).size();
    if (tagged.is_inbound && bytes != expected)
        return report_failure(fmt::format("{} bytes of a message arrived in place of {}", bytes, expected));
    tagged.region.reset();
    tagged.copy.clear();
    tagged.done += static_cast<Count>(expected);
    ++tagged.tag;
    if (tagged.done < tagged.transfer->bytes)
        return post_or_defer(tagged);
    const std::unique_ptr<TaggedTransfer> finished(&tagged);
    tagged.unlink();
    if (tagged.is_inbound) {
        ++inbound_.count;
        shared_.has_deferred_work |= inbound_.ack_wanted_at.has_value();
    }
    tagged.transfer->complete();
}

/// Returns the transfer, for the caller to end.
Transfer& Connection::abandon(TaggedTransfer& tagged) {
    if (tagged.is_inbound && tagged.is_posted)
        endpoint_.cancel(tagged);
    tagged.unlink();
    abandoned_.push_back(tagged);
    return *std::exchange(tagged.transfer, nullptr);
}

// Acknowledgements and shutdown.

void Connection::request_ack() {
    if (inbound_.confirmed != sent_ && ack_requested_at_ != sent_ && send_control(FrameKind::ack_request))
        ack_requested_at_ = sent_;
}

void Connection::send_deferred(Phase phase) {
    if (is_over())
        return;
    for (TaggedTransfer& tagged : transfers_)
        if (!tagged.is_posted)
            post_or_defer(tagged);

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
    FailureDetector::Evidence evidence{
        .provider_error = error_ != 0 || refusal_ == -FI_EAGAIN ? error_ : refusal_,
        .has_ever_heard = inbound_.has_ever_heard,
        .has_heard_lately = std::exchange(inbound_.has_heard_lately, false),
        .peer_has_shut_down = peer_has_shut_down(),
        .needs_peer = needs_peer(),
        .is_receiving = false,
        .is_urgent = refusal_ != 0 || error_ != 0 || !transfers_.empty() || may_wait_for_exited_peer,
        .awaits_delivery = std::exchange(was_refused_lately_, false) || inbound_.confirmed != sent_,
        .is_foreign = peer_.is_foreign,
    };
    for (const TaggedTransfer& tagged : transfers_) {
        evidence.is_receiving |= tagged.is_inbound;
        evidence.awaits_delivery &= tagged.is_inbound || next_segment(tagged).size() <= largest_checked_segment;
    }
    evidence.awaits_delivery &= !std::exchange(segment_has_left_lately_, false);
    packet_is_waiting_ = false; // Until the next attempt, unless it has been cancelled.
    return evidence;
}

void Connection::check_peer(Nanoseconds time, Phase phase) {
    if (has_failed_)
        return;
    if (const std::optional<std::string> reason = detector_.check(time, take_evidence(phase), inbound_.confirmed))
        return report_failure(*reason);
    // A peer behind a firewall that refuses the probes may have had no reason to send anything.
    if (detector_.is_refused() && !inbound_.has_ever_heard)
        request_ack();
    if (detector_.peer_has_exited()) // It has finalized, so it wants no more data.
        for (TaggedTransfer& tagged : transfers_)
            if (!tagged.is_inbound)
                abandon(tagged).complete();
}

void Connection::report_failure(std::string_view reason) {
    has_failed_ = true;
    shared_.directory.report_failure(peer_.process,
                                     {MPI_ERR_OTHER, fmt::format("{}: {}", peer_.failure_prefix, reason)});
}

bool Connection::try_remove() {
    if (sends_in_flight_ > 0 || !transfers_.empty() || !abandoned_.empty())
        return false;
    endpoint_.remove_address(fabric_address_);
    return true;
}

void Connection::close(const Error& error) {
    has_failed_ = true;
    while (!transfers_.empty())
        abandon(transfers_.front()).fail(error);
}

} // namespace cohort::ofi
