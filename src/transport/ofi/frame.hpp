/// The frame, which is what travels in one libfabric message, and how frames are checked and put in order.
///
/// Nothing here does any input or output, and nothing trusts the bytes that it is given.
#pragma once

#include "transport/header.hpp"

#include <cstring>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace cohort::ofi {

/// The longest payload of a frame over TCP, which is what fits one segment. Up to this size, a copy at each end costs
/// less than a second message. Other providers, which may have to pin their buffers, carry `least_packet_limit`.
constexpr Count packet_limit = 63 * kibibyte;

/// The counts in these frames are of packets and transfers, modulo 2^32.
enum class FrameKind : std::uint32_t {
    packet,
    ack,         ///< Carries only `received`, which every frame has.
    ack_request, ///< Asks for an ack once the receiver's count has reached the header's stamp.
    shutdown,    ///< The sender is finalizing. The header's stamp is the count of all that it has sent.
    shutdown_ack,
    rail_probe, ///< Asks whether the rail that it travels on works. The header's stamp is that rail's number.
    rail_probe_ack,
};

/// A packet's payload follows it.
struct Frame {
    std::uint64_t key;      ///< The receiver's Address::key, which authenticates the frame.
    std::uint32_t received; ///< A cumulative acknowledgement of the packets and transfers in the other direction.
    FrameKind kind;
    Header header; ///< A packet's stamp is its sequence number.
};
static_assert(sizeof(Frame) == 48);

/// The payload of a rail probe and of its ack. It is more than a jumbo frame holds, so that a wrong MTU stops them.
constexpr std::uint16_t rail_probe_padding = 12 * kibibyte;

constexpr std::size_t largest_frame = sizeof(Frame) + packet_limit;

/// Whether one count that wraps is ahead of another.
constexpr bool is_after(std::uint32_t count, std::uint32_t other) {
    return static_cast<std::int32_t>(count - other) > 0;
}

/// Keeps out the frames of processes that lack the key, and malformed ones.
struct FrameFilter {
    std::uint64_t key;
    GlobalId self;
    IsWellFormed* is_well_formed;

    /// Nothing unless `bytes` are exactly one frame that a peer could have sent.
    std::optional<Frame> admit(std::span<const std::byte> bytes) const {
        Frame frame{};
        if (bytes.size() < sizeof frame || bytes.size() > largest_frame)
            return std::nullopt;
        std::memcpy(&frame, bytes.data(), sizeof frame);
        const Header& header = frame.header;
        if (frame.key != key || header.bytes != bytes.size() - sizeof frame || header.sender == self)
            return std::nullopt;
        const int padding = frame.kind >= FrameKind::rail_probe ? rail_probe_padding : 0;
        const bool is_sound = frame.kind == FrameKind::packet
                                  ? is_well_formed(header, bytes.data() + sizeof frame)
                                  : frame.kind <= FrameKind::rail_probe_ack && header.bytes == padding;
        return is_sound ? std::optional(frame) : std::nullopt;
    }
};

/// Restores the order of one sender's packets. Even a provider that matches in order may complete out of order.
class ReorderBuffer {
public:
    /// Delivers the packet if it is the next, and then those that waited for it. Returns how many that made.
    std::uint32_t accept(const Header& header, const std::byte* payload, Deliver& deliver) {
        if (header.stamp != next_) [[unlikely]] {
            if (is_after(header.stamp, next_))
                early_.try_emplace(header.stamp, Packet{header, {payload, payload + header.bytes}});
            return 0;
        }
        deliver(header, payload);
        while (const auto entry = early_.extract(++next_))
            deliver(entry.mapped().header, entry.mapped().payload.data());
        return next_ - header.stamp;
    }

private:
    struct Packet {
        Header header;
        std::vector<std::byte> payload;
    };

    std::uint32_t next_ = 0;
    std::unordered_map<std::uint32_t, Packet> early_;
};

} // namespace cohort::ofi
