/// The packets of the point-to-point protocols. Arrows to the right go from the sender to the receiver.
///
///     eager                eager ->
///     eager, synchronous   synchronous ->       <- finish
///     rendezvous by get    request_to_send ->   <- finish, once the receiver has read the sender's memory
///     rendezvous by put    request_to_send ->   <- clear_to_send   a put, or else `data` packets ->
///     rendezvous by write  request_to_send ->   <- clear_to_send   written ->
///     speculative          speculative, and a put behind it ->     <- mispredicted, unless a receive was posted
///
/// Get and write are single copies by one side, for as long as the other is away from MPI (p2p/single_copy.hpp). If it
/// comes back, the rest of the message goes by put, after a (further) clear_to_send.
///
/// A staged message (p2p/staged_copy.hpp) always goes by get, with plain loads from the sender's shareable heap. A
/// reduction may borrow it (p2p/loan.hpp).
///
/// A speculative send saves the round trip of a rendezvous. It is used where that is slow, and the peer's receives have
/// lately been posted in time. If the guess is wrong, the receiver keeps the message in memory of its own.
///
/// A synchronous or rendezvous message needs an answer, so it has a sequence number. Packets arrive in order, so both
/// ends just count such messages, and only the packets that refer to one carry its number.
#pragma once

#include "p2p/envelope.hpp"
#include "transport/connection.hpp"

#include <cstring>

namespace cohort {

enum class PacketKind : std::uint16_t {
    // Messages. The header holds the envelope, with the matching context in `context`.
    eager,
    synchronous,
    request_to_send,
    speculative,
    // About a message, whose sequence number is in `context`.
    finish,
    clear_to_send,
    data,
    written,   ///< The sender has written all but so many bytes at the front, for which it needs another answer.
    cancel,    ///< The sender wants to take the message back.
    cancelled, ///< The receiver has dropped it unmatched.
    skip,      ///< Uses up the sequence number of a message that was cancelled before it left.
    // Flow control (p2p/unexpected.hpp).
    throttle,
    resume,
    mispredicted,
    wake,   ///< Only ends the receiver's sleep, so that it looks at memory that the two share.
    bundle, ///< Holds packets of the other kinds (p2p/bundle.hpp).
    note,   ///< From one MessageObserver to another (p2p/tracing.hpp), whose kind is in `source`.

    // For surviving failures.
    control, ///< A part of a control message (p2p/control_message.hpp), whose whole length is in `tag`.
    goodbye, ///< The sender has finalized, so its end will be no failure.
};

/// Counts from 1 for each pair of processes and direction. 0 stands for a message that needs no answer.
using Sequence = std::uint64_t;

struct RequestToSend {
    static constexpr std::int32_t not_staged = -1;
    static constexpr Count all_there = -1;

    Count bytes;
    std::uintptr_t address;     ///< Of the data in the sender, or 0 if it is not contiguous.
    std::uint32_t sender_helps; ///< Whether it waits, or its progress thread has a processor to spare.
    std::int32_t heap_offset = not_staged;
    Count streamed_before = all_there; ///< The heap's count of streamed bytes, if this message's are yet to be added.
};

struct ClearToSend {
    Count bytes;              ///< From the front. Fewer than requested if the receive is too short, or has the rest.
    RemoteKey key;            ///< With `no_key`, the data is to come in packets, or to be written.
    std::uintptr_t address;   ///< Of the buffer in the receiver if the sender is to write there, and otherwise 0.
    std::uint64_t was_posted; ///< Whether the receive came before the request to send. A word, to leave no padding.
};

/// Opens a `speculative` packet. The first `length` bytes of the message follow it, and the rest, its tail, is put.
struct SpeculativeHead {
    /// TCP sends segments of a little under 64 KiB. With these bytes taken off, a message whose size is a power of two
    /// needs no extra segment for its last few.
    static constexpr Count length = 4096;

    Count bytes;   ///< Of the whole message.
    RemoteKey key; ///< Of its tail.
};

/// A payload need not be aligned.
template <typename T>
T read_payload(const std::byte* payload) {
    T value;
    std::memcpy(&value, payload, sizeof value);
    return value;
}

/// The length of the message that a packet carries or starts.
inline Count message_bytes(const Header& header, const std::byte* payload) {
    return header.kind == PacketKind::request_to_send ? read_payload<RequestToSend>(payload).bytes
           : header.kind == PacketKind::speculative   ? read_payload<SpeculativeHead>(payload).bytes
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
    case PacketKind::request_to_send:
        return has_envelope && header.bytes == sizeof(RequestToSend) && read_payload<RequestToSend>(payload).bytes >= 0;
    case PacketKind::speculative:
        return has_envelope && header.bytes == sizeof(SpeculativeHead) + SpeculativeHead::length &&
               read_payload<SpeculativeHead>(payload).bytes > SpeculativeHead::length;
    case PacketKind::clear_to_send:
        return header.bytes == sizeof(ClearToSend) && read_payload<ClearToSend>(payload).bytes > 0;
    case PacketKind::data: return true;
    case PacketKind::note: return header.source >= 0;
    case PacketKind::control: return header.bytes <= header.tag;
    case PacketKind::written: return header.bytes == sizeof(Count) && read_payload<Count>(payload) >= 0;
    case PacketKind::finish:
    case PacketKind::cancel:
    case PacketKind::cancelled:
    case PacketKind::skip:
    case PacketKind::throttle:
    case PacketKind::resume:
    case PacketKind::wake:
    case PacketKind::goodbye:
    case PacketKind::mispredicted: return header.bytes == 0;
    case PacketKind::bundle:
        return for_each_bundled(header, payload, [&](const Header& inner, const std::byte* its_payload) {
            return inner.kind != PacketKind::bundle && inner.sender == header.sender &&
                   is_well_formed(inner, its_payload);
        });
    }
    return false;
}

} // namespace cohort
