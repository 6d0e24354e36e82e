/// The sender's side of the protocol in p2p/packet.hpp.
#pragma once

#include "p2p/completion.hpp"
#include "p2p/express.hpp"
#include "p2p/peer.hpp"
#include "p2p/transports.hpp"

namespace cohort {

enum class SendMode : std::uint8_t {
    standard,
    synchronous,
    nonblocking, ///< Standard, but it may be left to a later call, since the program has a request to complete.
};

inline Header header_for(const Envelope& envelope, PacketKind kind, Count bytes) {
    return {.bytes = static_cast<std::uint16_t>(bytes),
            .kind = kind,
            .sender = transports.self,
            .source = envelope.source,
            .context = static_cast<std::uint64_t>(envelope.matching),
            .tag = envelope.tag};
}

/// Sends a plain message of under a page straight into a local process's inbox, if nothing stands in the way.
[[gnu::always_inline]] inline bool try_send_express(const Envelope& envelope, const Buffer& message,
                                                    bool in_a_burst = false) {
    const auto bytes = static_cast<std::size_t>(message.plain_bytes());
    shm::Link* link = express_links[number(envelope.destination)];
    const auto header = [&] { return header_for(envelope, PacketKind::eager, static_cast<Count>(bytes)); };
    if (bytes <= shm::Ring::short_limit) [[likely]]
        return link && link->try_send_short(header(), message.base, in_a_burst);
    return link && bytes <= shm::Link::medium_limit && link->try_send_medium(header(), message.base);
}

/// Starts any send, and never blocks. `completion` counts it for as long as `message` is needed. Returns the serial
/// number by which it can be cancelled, or 0 if it is past that.
Serial start_send(const Envelope& envelope, const Buffer& message, Completion& completion,
                  SendMode mode = SendMode::standard);

/// Asks the receiver to forget a message that it has not matched yet. If it does, `status` says cancelled when the
/// send completes.
void cancel_send(ProcessId destination, Serial serial, MPI_Status& status);

bool any_send_is_being_cancelled();
/// A peer that has finalized answers no request to cancel, and matches no message either. Returns whether there was
/// any.
bool cancel_sends_to_finalized_peers();

/// Takes in a `taken`, `grant` or `retracted` packet.
void accept_answer(const Header& header, const std::byte* payload);

/// Until the receives of `destination` have been waiting several times in a row again.
void stop_pushing_early(ProcessId destination);

} // namespace cohort
