#include "p2p/tracing.hpp"

#include "engine/engine.hpp"
#include "p2p/channel.hpp"
#include "p2p/context.hpp"
#include "progress/activity.hpp"
#include "registry/events.hpp"
#include "registry/settings.hpp"

namespace cohort {
namespace {

MessageProtocol protocol_of(PacketKind kind) {
    switch (kind) {
    case PacketKind::synchronous: return MessageProtocol::synchronous;
    case PacketKind::request_to_send: return MessageProtocol::rendezvous;
    case PacketKind::speculative: return MessageProtocol::speculative;
    default: return MessageProtocol::eager;
    }
}

/// Tracing makes no connection. Without one, this is the transport that a peer with the same settings will get.
TransportKind transport_to(ProcessId process) {
    using enum TransportKind;
    ProcessTable& processes = engine().processes;
    if (const Connection* connection = processes.peer(process).if_connected())
        return connection->medium == Connection::Medium::memory ? shared_memory : network;
    const TransportOrder order = settings().transport;
    const bool prefers_memory = order == TransportOrder::shm_then_ofi || order == TransportOrder::shm_only;
    return process == engine().self || (prefers_memory && processes.is_local(process)) ? shared_memory : network;
}

void trace(EventKind event, TrafficCounters* traffic, ProcessId peer, MatchingId matching, Tag tag, PacketKind kind,
           Count bytes) {
    const auto transport = static_cast<std::uint8_t>(transport_to(peer));
    const auto protocol = static_cast<std::uint8_t>(protocol_of(kind));
    if (traffic) {
        MessageCounters& counted = (*traffic)[transport][protocol];
        ++counted.messages;
        counted.bytes += bytes;
    }
    const int world_rank = engine().processes.is_foreign(peer) ? MPI_UNDEFINED : number(peer);
    raise_event(event, {world_rank, tag, bytes, protocol, transport, is_internal(matching) ? 1 : 0});
}

std::array<MessageObserver*, 2> observers{}; ///< By their kind.

void set_tracing(bool traces) {
    if (std::exchange(is_tracing, traces) == traces)
        return;
    if (Engine::has_started())
        engine().processes.update_fast_paths();
    for (Context* context : Context::all()) {
        if (context) {
            context->user.update_fast_paths();
            context->internal.update_fast_paths();
        }
    }
}

} // namespace

void TracingDemand::set(bool needs_tracing) {
    if (std::exchange(is_made_, needs_tracing) == needs_tracing)
        return;
    demands_ += needs_tracing ? 1 : -1;
    set_tracing(demands_ > 0);
}

MessageObserver::MessageObserver(Kind kind) : kind_(kind) {
    observers.at(static_cast<std::size_t>(kind)) = this;
    tracing_.set(true);
}

void MessageObserver::send_note(ProcessId peer, MatchingId about, std::span<const std::byte> note) const {
    const Header header{.kind = PacketKind::note,
                        .sender = engine().global_self,
                        .source = static_cast<std::int32_t>(kind_),
                        .context = static_cast<std::uint64_t>(about)};
    Channel::to(peer).queue.send_copy(header, note);
}

void handle_note(const Header& header, const std::byte* payload) {
    if (std::cmp_less(header.source, observers.size()) && observers[header.source])
        observers[header.source]->note_has_arrived(header, {payload, header.bytes});
}

SendMode trace_before_send(const Envelope& envelope, const Buffer& message, SendMode mode) {
    for (MessageObserver* observer : observers)
        mode = observer ? observer->before_send(envelope, message, mode) : mode;
    return mode;
}

void sample_counters() {
    counters.posted_queue_length = own_activity->posted_receives.get();
}

void trace_send(const Envelope& envelope, PacketKind kind, Count bytes) {
    trace(EventKind::message_sent, &counters.sent, envelope.destination, envelope.matching, envelope.tag, kind, bytes);
}

void trace_unexpected(const Header& header, Count bytes) {
    trace(EventKind::message_unexpected, nullptr, engine().processes.id_of(header.sender), MatchingId{header.context},
          header.tag, header.kind, bytes);
    for (MessageObserver* observer : observers)
        if (observer)
            observer->message_is_unexpected(header);
}

void trace_match(const Header& header, const Match& match) {
    for (MessageObserver* observer : observers)
        if (observer)
            observer->message_has_matched(header, match);
    trace(EventKind::message_matched, &counters.received, engine().processes.id_of(header.sender),
          MatchingId{header.context}, header.tag, header.kind, match.bytes);
}

} // namespace cohort
