/// What travels in one libfabric message, and how the frames from one process are checked and put in order.
///
/// Nothing here does any input or output, and nothing trusts the bytes that it is given.
#pragma once

#include "transport/transport.hpp"

#include <cstring>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

namespace cohort::ofi {

/// Up to here, a copy at each end costs less than the round trip that avoids it.
constexpr Count packet_limit = Count{32} * 1024;

enum class Purpose : std::uint32_t {
    packet,
    receipt,  ///< Carries only `received`.
    inquiry,  ///< The same, and asks for a receipt once as many packets and bodies have arrived as its stamp says.
    farewell, ///< A receipt from a process that is finalizing, having sent as many as its stamp says.
    farewell_receipt,
};

/// A packet's payload follows it.
struct Frame {
    std::uint64_t key;      ///< The receiver's.
    std::uint32_t received; ///< How many packets and bodies the sender has had from the receiver. Wraps.
    Purpose purpose;
    Header header; ///< The stamp of a packet counts those before it, and wraps.
};
static_assert(sizeof(Frame) == 48);

constexpr std::size_t largest_frame = sizeof(Frame) + packet_limit;

/// Whether one count that wraps is ahead of another.
constexpr bool is_after(std::uint32_t count, std::uint32_t other) {
    return static_cast<std::int32_t>(count - other) > 0;
}

/// Who may send frames to a process.
struct Gate {
    std::uint64_t key;
    ProcessId self;
    int job_size;
    IsWellFormed* is_well_formed;

    /// Nothing unless `bytes` are exactly one frame that another process of the job could have sent.
    std::optional<Frame> admit(std::span<const std::byte> bytes) const {
        Frame frame{};
        if (bytes.size() < sizeof frame || bytes.size() > largest_frame)
            return std::nullopt;
        std::memcpy(&frame, bytes.data(), sizeof frame);
        const Header& header = frame.header;
        if (frame.key != key || header.bytes != bytes.size() - sizeof frame || number(header.sender) < 0 ||
            number(header.sender) >= job_size || header.sender == self)
            return std::nullopt;
        const bool is_sound = frame.purpose == Purpose::packet
                                  ? is_well_formed(header, bytes.data() + sizeof frame)
                                  : frame.purpose <= Purpose::farewell_receipt && header.bytes == 0;
        return is_sound ? std::optional(frame) : std::nullopt;
    }
};

/// Restores the order of one sender's packets. Even a provider that matches in order may complete out of order.
class Sequencer {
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
