/// The header of a packet. p2p/packet.hpp defines the protocol; a transport uses only `stamp`, `bytes` and `sender`.
#pragma once

#include "base/types.hpp"

#include <cstddef>
#include <cstdint>

namespace cohort {

enum class PacketKind : std::uint16_t;

struct Header {
    std::uint32_t stamp = 0; ///< A sequence number that belongs to the transport.
    std::uint16_t bytes = 0; ///< The length of the payload.
    PacketKind kind{};
    GlobalId sender{};
    std::int32_t source = 0;
    std::uint64_t context = 0;
    std::int64_t tag = 0;
};
static_assert(sizeof(Header) == 32);

/// Every connection carries a payload of at least this size.
constexpr Count least_packet_limit = 32 * kibibyte;

/// Handles a packet that has arrived. Both arguments are valid only until it returns. It may send, but must not poll.
using Deliver = void(const Header& header, const std::byte* payload);

/// Whether a packet from the network, whose payload has the length that its header says, is safe to deliver.
using IsWellFormed = bool(const Header& header, const std::byte* payload);

} // namespace cohort
