/// The seam between the protocols in p2p and the transports, which move bytes to a process and know nothing of MPI.
///
/// A transport must carry packets: a header and a bounded payload, delivered reliably and in the order sent. That is
/// enough for any message. It may also offer faster ways to move the body of a long one.
#pragma once

#include "base/types.hpp"
#include "datatype/buffer.hpp"

#include <cstddef>
#include <cstdint>

namespace cohort {

enum class PacketKind : std::uint16_t; // Defined with the protocols.

struct Header {
    std::uint32_t stamp = 0; ///< The transport's own. Of the rest it looks only at `bytes` and `sender`.
    std::uint16_t bytes = 0; ///< The length of the payload.
    PacketKind kind{};
    ProcessId sender{};
    std::int32_t source = 0;
    std::uint64_t context = 0;
    std::int64_t tag = 0;
};
static_assert(sizeof(Header) == 32);

/// Takes in a packet. Both arguments are valid only until it returns. It may send, but must not poll.
using Deliver = void(const Header& header, const std::byte* payload);

/// Whether a packet from the network, whose payload has the length that its header says, is safe to deliver.
using IsWellFormed = bool(const Header& header, const std::byte* payload);

/// One end of the body of a long message. It stays where it is until the transport has called `finish`, from a poll.
struct Transfer {
    explicit Transfer(const Buffer& memory) : buffer(memory) {}

    Buffer buffer;
    Count bytes = 0; ///< The same at both ends, and at least 1.

    virtual void finish() = 0;

protected:
    ~Transfer() = default;
};

/// What a receiver tells the sender so that it can `push`.
using Ticket = std::uint64_t;
constexpr Ticket no_ticket = 0;

/// Every link carries a payload of at least this size.
constexpr Count least_packet_limit = Count{32} * 1024;

/// The way to one process.
class Link {
public:
    /// What decides how long a short packet takes to send.
    enum class Cost : std::uint8_t { bytes, packets };

    Link(Count largest_payload, Cost main_cost) : packet_limit(largest_payload), cost(main_cost) {}
    Link(const Link&) = delete;
    Link& operator=(const Link&) = delete;
    virtual ~Link() = default;

    /// Sends `header.bytes` bytes of `payload`, from `offset` on, and is done with both when it returns. False means
    /// that there is no room now: try again after a poll.
    virtual bool try_send(const Header& header, const Buffer& payload, Count offset) = 0;

    /// Fills `body` at once from `address` in the sender, if that is possible and the best way. Does not `finish`.
    virtual bool try_fetch(Transfer& /*body*/, std::uintptr_t /*address*/) { return false; }
    /// Gets ready to fill `body` from a `push`. Without a ticket, the body has to come in packets.
    virtual Ticket expect(Transfer& /*body*/, bool /*from_contiguous*/) { return no_ticket; }
    virtual void push(Transfer& /*body*/, Ticket /*ticket*/) {}

    /// Whether a contiguous body of this size gains much from being pushed before it is expected. Both ends agree.
    virtual bool pushes_early(Count /*bytes*/) const { return false; }
    /// A ticket of the sender's own for that. It must tell the receiver before it pushes.
    virtual Ticket early_ticket() { return no_ticket; }
    /// The receiver must call this as soon as it is told, since all later packets may be held up until then.
    virtual void expect_early(Transfer& /*body*/, Ticket /*ticket*/) {}

    /// Whether the peer is known to have finalized, and all that it sent has been delivered. It will answer nothing
    /// more.
    virtual bool peer_has_finalized() const { return false; }

    const Count packet_limit;
    const Cost cost;
};

} // namespace cohort
