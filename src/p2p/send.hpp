/// The sender's side of the protocols in p2p/packet.hpp.
#pragma once

#include "engine/fast_path.hpp"
#include "p2p/channel.hpp"
#include "p2p/matching.hpp"

namespace cohort {

/// Starts any send, and never blocks. `completion` counts it for as long as `message` is needed. Returns the sequence
/// number by which it can be cancelled, or 0 if it cannot be. If it throws, nothing has been started.
Sequence start_send(const Envelope& envelope, const Buffer& message, Completion& completion,
                    SendMode mode = SendMode::standard);

/// Asks the receiver to drop a message that it has not matched yet. If it does, `status` says cancelled when the send
/// completes.
void cancel_send(ProcessId destination, Sequence sequence, MPI_Status& status);

/// Handles a `finish`, `clear_to_send` or `cancelled` packet.
void handle_answer(const Header& header, const std::byte* payload);

inline Header header_for(const Envelope& envelope, PacketKind kind, Count bytes) {
    return {.bytes = static_cast<std::uint16_t>(bytes),
            .kind = kind,
            .sender = engine().global_self,
            .source = envelope.source,
            .context = static_cast<std::uint64_t>(envelope.matching),
            .tag = envelope.tag};
}

/// Writes a contiguous message of under a page straight into a local process's ring, if the fast path is open.
[[gnu::always_inline]] inline bool try_send_fast(const Envelope& envelope, const Buffer& message,
                                                 bool in_a_burst = false) {
    if (envelope.own->interruption_of(envelope.tag)) [[unlikely]]
        return false;
    const auto bytes = static_cast<std::size_t>(message.plain_bytes());
    FastConnection* connection = FastPath::connection_to(envelope.destination);
    const auto header = [&] { return header_for(envelope, PacketKind::eager, static_cast<Count>(bytes)); };
    if (bytes <= FastPath::short_limit) [[likely]]
        return connection && connection->try_send_short(header(), message.base, in_a_burst);
    return connection && bytes <= FastPath::medium_limit && connection->try_send_medium(header(), message.base);
}

} // namespace cohort
