#include "transport/ofi/link.hpp"

#include "base/error.hpp"
#include "registry/settings.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

/// Bounds the memory that one process which is not listening can tie up.
constexpr int most_sends_in_flight = 64;

/// Not every provider that reports no limit can count further.
constexpr std::uint64_t largest_piece = std::uint64_t{1} << 30;

/// Nothing shows how far a piece has come, and a longer one may take any time. If it is lost, the provider says so.
constexpr std::size_t largest_audited_piece = std::size_t{1} << 20;

/// How long a farewell waits for its receipt. A peer outside MPI sends none, but by then a farewell that was lost has
/// been sent again.
constexpr Nanoseconds farewell_linger = 500 * millisecond;

std::string for_the_timeout() {
    return fmt::format("for {} s (COHORT_NETWORK_TIMEOUT)", settings().network_timeout / second);
}

} // namespace

Link::Link(Port& port, ProcessId self, std::uint64_t key, const Contact& other, Arrivals& arrivals, std::string failure)
    : cohort::Link(ofi::packet_limit, Cost::packets), port_(port), arrivals_(arrivals), self_(self), key_(key),
      address_(port.look_up(other)),
      piece_limit_(
          static_cast<Count>(std::min({largest_piece, other.largest_message, port.contact().largest_message}))),
      failure_(std::move(failure)) {
    if (other.has_ip_address())
        lookout_.emplace(other.subnet.address, other.beacon, settings().network_timeout);
    if (other.has_ip_address() && settings().network_timeout != 0)
        audit_.emplace(other.subnet.address, other.desk, Audit::Question{key, self}, settings().network_timeout);
    port.in_use = true;
    arrivals.link = this;
    any_lags = true; // An inquiry may have come already.
}

bool Link::try_send(const Header& header, const Buffer& payload, Count offset) {
    if (has_exited_) [[unlikely]]
        return true; // No receive can match it any more.
    Header stamped = header;
    stamped.stamp = next_stamp_;
    packet_is_waiting_ = !send_frame(Purpose::packet, stamped, payload, offset);
    if (packet_is_waiting_)
        return false;
    ++next_stamp_;
    ++sent_;
    return true;
}

bool Link::send_frame(Purpose purpose, const Header& header, const Buffer& payload, Count offset) {
    const std::size_t bytes = sizeof(Frame) + header.bytes;
    // The other frames have outcomes, so that their failure shows which peer has gone.
    const bool injects = purpose == Purpose::packet && port_.injects(bytes);
    if (!injects && !has_room_for(bytes))
        return accepted(-FI_EAGAIN);
    Slot& slot = port_.free_slot();
    slot.link = this;
    new (slot.bytes.data()) Frame{key_, arrivals_.count, purpose, header};
    pack(payload, offset, slot.bytes.data() + sizeof(Frame), header.bytes);
    if (!accepted(injects ? port_.inject(slot, bytes, address_) : port_.send(slot, bytes, address_)))
        return false;
    if (!injects)
        count_send(bytes);
    reported_ = arrivals_.count;
    if (arrivals_.inquiry_is_met())
        arrivals_.inquiry.reset();
    return true;
}

bool Link::has_room_for(std::size_t bytes) const {
    const bool needs_solitude = last_must_travel_alone_ || port_.must_travel_alone(bytes);
    return sends_in_flight_ < (needs_solitude ? 1 : most_sends_in_flight);
}

void Link::count_send(std::size_t bytes) {
    ++sends_in_flight_;
    last_must_travel_alone_ = port_.must_travel_alone(bytes);
}

bool Link::accepted(long result) {
    any_has_sent = true;
    refusal_ = result;
    was_refused_lately_ |= result != 0;
    return result == 0;
}

Ticket Link::expect(Transfer& transfer, bool from_contiguous) {
    if (transfer.bytes <= packet_limit || !from_contiguous || !transfer.buffer.is_contiguous() ||
        !port_.carries_bodies())
        return no_ticket;
    const Ticket first_tag = port_.reserve_tags((transfer.bytes - 1) / piece_limit_ + 1);
    auto body = std::make_unique<Body>(transfer, first_tag, /*arriving=*/true);
    body->link = this;
    if (post(*body) != 0)
        return no_ticket; // The provider is full, or cannot register the buffer. Packets need neither.
    bodies_.push_back(*body.release());
    return first_tag;
}

void Link::push(Transfer& transfer, Ticket ticket) {
    if (!transfer.buffer.is_contiguous())
        fail_because("it asked for a scattered message in one piece");
    ++sent_;
    start_body(transfer, ticket, /*arriving=*/false);
}

void Link::start_body(Transfer& transfer, Ticket ticket, bool arriving) {
    Body& body = *new Body(transfer, ticket, arriving);
    body.link = this;
    bodies_.push_back(body);
    any_lags |= !accepted(post(body));
}

std::span<std::byte> Link::next_piece(const Body& body) const {
    const Transfer& transfer = *body.transfer;
    return {transfer.buffer.data() + body.done,
            static_cast<std::size_t>(std::min(transfer.bytes - body.done, piece_limit_))};
}

long Link::post(Body& body) {
    const std::span<std::byte> piece = next_piece(body);
    body.with_provider = false;
    if (!body.inbound && !has_room_for(piece.size()))
        return -FI_EAGAIN;
    long result = body.region ? 0 : port_.enrol(body, piece, body.inbound ? FI_RECV : FI_SEND);
    if (result == 0)
        result = body.inbound ? port_.receive_tagged(body, piece, body.tag)
                              : port_.send_tagged(body, piece, address_, body.tag);
    body.with_provider = result == 0;
    if (body.with_provider && !body.inbound)
        count_send(piece.size());
    return result;
}

void Link::complete(const Outcome& outcome) {
    if (outcome.error != 0)
        error_ = outcome.error;
    if (outcome.operation->kind == Operation::Kind::departure) {
        --sends_in_flight_;
        port_.recycle(static_cast<Slot&>(*outcome.operation));
        return;
    }
    auto& body = static_cast<Body&>(*outcome.operation);
    if (!body.inbound) {
        --sends_in_flight_;
        piece_has_left_lately_ = true;
    }
    if (body.transfer && outcome.error == 0)
        complete_piece(body, outcome.bytes);
}

void Link::complete_piece(Body& body, std::size_t bytes) {
    const std::size_t expected = next_piece(body).size();
    if (body.inbound && bytes != expected)
        fail_because(fmt::format("{} bytes of a message arrived in place of {}", bytes, expected));
    body.region.reset();
    body.done += static_cast<Count>(expected);
    ++body.tag;
    if (body.done < body.transfer->bytes) {
        any_lags |= !accepted(post(body));
        return;
    }
    const std::unique_ptr<Body> whole(&body);
    body.unlink();
    if (body.inbound) {
        ++arrivals_.count;
        any_lags |= arrivals_.inquiry.has_value();
    }
    body.transfer->finish();
}

bool Link::tell(Purpose purpose) {
    const bool told = send_frame(purpose, {.stamp = sent_, .sender = self_}, bytes_at(nullptr, 0), 0);
    any_lags |= !told;
    return told;
}

bool Link::has_unfinished_business() const {
    return packet_is_waiting_ || !bodies_.empty() || arrivals_.confirmed != sent_;
}

bool Link::owes_farewell() const {
    return sent_ + arrivals_.count != traffic_at_farewell_;
}

void Link::catch_up(Phase phase) {
    if (has_exited_)
        return;
    for (Body& body : bodies_)
        if (!body.with_provider)
            any_lags |= !accepted(post(body));

    const bool flushes = phase != Phase::running;
    if (flushes && arrivals_.confirmed != sent_ && inquired_about_ != sent_ && tell(Purpose::inquiry))
        inquired_about_ = sent_;
    if (phase == Phase::finalizing && owes_farewell() && !has_unfinished_business() && tell(Purpose::farewell)) {
        traffic_at_farewell_ = sent_ + arrivals_.count;
        farewell_deadline_ = now() + farewell_linger;
        arrivals_.has_received_farewell = arrivals_.awaits_farewell_receipt = false; // One farewell answers another.
    }
    if (arrivals_.awaits_farewell_receipt && tell(Purpose::farewell_receipt))
        arrivals_.awaits_farewell_receipt = false;
    if (arrivals_.inquiry_is_met() || (flushes && reported_ != arrivals_.count))
        tell(Purpose::receipt);
}

bool Link::is_settled(Phase phase) const {
    if (has_exited_ || has_unfinished_business())
        return has_exited_;
    if (refused_since_ != 0 || arrivals_.has_said_farewell())
        return true;
    if (phase != Phase::finalizing)
        return reported_ == arrivals_.count;
    return !owes_farewell() && (arrivals_.has_received_farewell || now() >= farewell_deadline_);
}

void Link::probe(Nanoseconds time, Phase phase) {
    using enum Lookout::Verdict;
    Lookout::Verdict verdict = failure() != 0 ? refused : alive; // Without IP addresses, that is all there is.
    if (lookout_) {
        if (std::exchange(arrivals_.any_lately, false)) {
            lookout_->reassure(time);
            refused_since_ = 0;
        }
        const bool may_wait_in_vain =
            phase == Phase::running ? has_had_farewell() && has_unfinished_business() : !is_settled(phase);
        verdict = lookout_->look(time, refusal_ != 0 || error_ != 0 || !bodies_.empty() || may_wait_in_vain);
    }
    if (verdict == unreachable)
        fail_because("its host has not answered " + for_the_timeout());
    if (verdict == alive)
        refused_since_ = 0;
    else if (verdict == refused && refused_since_ == 0)
        refused_since_ = time;
    has_exited_ = refused_since_ != 0 && has_had_farewell();
}

void Link::watch(Nanoseconds time, Phase phase) {
    if (!has_exited_)
        probe(time, phase);
    if (audit_)
        audit(time);
    if (has_exited_)
        let_go_of_outbound_bodies();

    constexpr std::string_view refusal = "it has exited, or a firewall refuses connections to it";
    const bool is_cut_off = !has_exited_ && refused_since_ != 0 && has_unfinished_business();
    packet_is_waiting_ = false; // Until the next attempt, unless it has been cancelled.
    // A process that is only computing behind such a firewall would answer in the end.
    if (const Nanoseconds timeout = settings().network_timeout;
        is_cut_off && timeout != 0 && time - refused_since_ > std::max(timeout, grace))
        fail_because(refusal);

    const bool is_doomed = has_exited_           ? !bodies_.empty()
                           : refused_since_ != 0 ? is_cut_off && (failure() != 0 || !arrivals_.any)
                                                 : failure() != 0;
    if (!is_doomed || doomed_since_ == 0)
        doomed_since_ = is_doomed ? time : 0;
    else if (time - doomed_since_ > grace)
        fail_because(has_exited_              ? "it has exited in the middle of a message"
                     : is_cut_off && lookout_ ? std::string(refusal)
                                              : describe(failure()));
}

void Link::audit(Nanoseconds time) {
    bool is_in_doubt = std::exchange(was_refused_lately_, false) || arrivals_.confirmed != sent_;
    for (const Body& body : bodies_)
        is_in_doubt &= body.inbound || next_piece(body).size() <= largest_audited_piece;
    is_in_doubt &= !std::exchange(piece_has_left_lately_, false);
    if (audit_->finds_loss(time, is_in_doubt && !has_exited_, arrivals_.confirmed))
        fail_because(
            fmt::format("it is inside MPI, but what was sent to it has not arrived {}; check firewalls and MTUs",
                        for_the_timeout()));
}

void Link::let_go_of_outbound_bodies() {
    for (Body& body : bodies_) {
        if (body.inbound)
            continue;
        body.unlink();
        std::exchange(body.transfer, nullptr)->finish();
        abandoned_.push_back(body);
    }
}

void Link::fail_because(std::string_view reason) const {
    fail(MPI_ERR_OTHER, "{}: {}", failure_, reason);
}

} // namespace cohort::ofi
