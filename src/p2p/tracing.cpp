#include "p2p/tracing.hpp"

#include "engine/engine.hpp"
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

} // namespace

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

void sample_counters() {
    counters.posted_queue_length = own_activity->posted_receives.get();
}

void trace_send(const Envelope& envelope, PacketKind kind, Count bytes) {
    trace(EventKind::message_sent, &counters.sent, envelope.destination, envelope.matching, envelope.tag, kind, bytes);
}

void trace_unexpected(const Header& header, Count bytes) {
    trace(EventKind::message_unexpected, nullptr, engine().processes.id_of(header.sender), MatchingId{header.context},
          header.tag, header.kind, bytes);
}

void trace_match(const Header& header, Count bytes) {
    trace(EventKind::message_matched, &counters.received, engine().processes.id_of(header.sender),
          MatchingId{header.context}, header.tag, header.kind, bytes);
}

} // namespace cohort
