/// The protocol between two processes.
///
///     short message       eager        ->
///     short, synchronous  synchronous  ->  <- taken
///     long message        announce     ->  <- taken, once the receiver has fetched the body itself
///                         announce     ->  <- grant, and then the body is pushed, or follows in `data` packets
///     long, pushed early  head         ->  <- unawaited, unless a receive was waiting that it can go straight into
///
/// Where a round trip is slow, and a process's receives have lately been waiting, a long message goes like a short one:
/// its head in a packet, and its tail pushed right behind. If that guess was wrong, the receiver keeps it meanwhile.
///
/// A synchronous or announced message needs an answer, so it has a serial number. Packets arrive in order, so both
/// ends just count them, and only the packets that refer to such a message carry its number.
#pragma once

#include "p2p/envelope.hpp"
#include "transport/transport.hpp"

#include <cstring>

namespace cohort {

enum class PacketKind : std::uint16_t {
    // Messages. The header holds the envelope, with the mailbox in `context`.
    eager,
    synchronous,
    announce,
    head,
    // About a message, whose serial number is in `context`.
    taken,
    grant,
    data,
    retract, ///< The sender wants to cancel it.
    retracted,
    withdrawn, ///< Takes up the serial number of one that was cancelled before it left.
    // Flow control (p2p/flow_control.hpp).
    throttle,
    resume,
    unawaited,
    bundle, ///< Holds packets of the other kinds (p2p/bundle.hpp).
};

using Serial = std::uint64_t;

struct Announcement {
    Count bytes;
    std::uintptr_t address; ///< Of the body in the sender, or 0 if it is not contiguous.
};

/// The first `length` bytes of the message follow it in the packet.
struct Head {
    /// TCP sends pieces of a little under 64 KiB. Without these bytes, a power of two needs no piece for its last few.
    static constexpr Count length = 4096;

    Count bytes;   ///< Of the whole message.
    Ticket ticket; ///< Of its tail.
};

struct Grant {
    Count bytes; ///< Fewer than announced if the receive is too short.
    Ticket ticket;
    std::uint64_t was_waiting; ///< Whether the receive came before the announcement. A word, to leave no padding.
};

/// A payload need not be aligned.
template <typename T>
T read_payload(const std::byte* payload) {
    T value;
    std::memcpy(&value, payload, sizeof value);
    return value;
}

/// The length of the message that a packet carries or announces.
inline Count message_bytes(const Header& header, const std::byte* payload) {
    return header.kind == PacketKind::announce ? read_payload<Announcement>(payload).bytes
           : header.kind == PacketKind::head   ? read_payload<Head>(payload).bytes
                                               : header.bytes;
}

/// Calls `visit(header, payload)` for the packets in a bundle while it returns true. Returns whether they filled it.
template <typename Visit>
bool for_each_bundled(const Header& bundle, const std::byte* contents, const Visit& visit) {
    std::size_t start = 0;
    while (start + sizeof(Header) <= bundle.bytes) {
        const auto header = read_payload<Header>(contents + start);
        start += sizeof header;
        if (start + header.bytes > bundle.bytes || !visit(header, contents + start))
            return false;
        start += header.bytes;
    }
    return start == bundle.bytes;
}

inline bool is_well_formed(const Header& header, const std::byte* payload) {
    const bool has_envelope = header.source >= 0 && header.tag >= 0;
    switch (header.kind) {
    case PacketKind::eager:
    case PacketKind::synchronous: return has_envelope;
    case PacketKind::announce:
        return has_envelope && header.bytes == sizeof(Announcement) && read_payload<Announcement>(payload).bytes >= 0;
    case PacketKind::head:
        return has_envelope && header.bytes == sizeof(Head) + Head::length &&
               read_payload<Head>(payload).bytes > Head::length;
    case PacketKind::grant: return header.bytes == sizeof(Grant) && read_payload<Grant>(payload).bytes > 0;
    case PacketKind::data: return true;
    case PacketKind::taken:
    case PacketKind::retract:
    case PacketKind::retracted:
    case PacketKind::withdrawn:
    case PacketKind::throttle:
    case PacketKind::resume:
    case PacketKind::unawaited: return header.bytes == 0;
    case PacketKind::bundle:
        return for_each_bundled(header, payload, [&](const Header& inner, const std::byte* its_payload) {
            return inner.kind != PacketKind::bundle && inner.sender == header.sender &&
                   is_well_formed(inner, its_payload);
        });
    }
    return false;
}

} // namespace cohort
