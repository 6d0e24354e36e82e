/// Several short packets as the payload of one, for a connection on which each packet costs a system call.
///
/// Each is its header and then its payload, with no padding. They take effect as if they had come one by one.
#pragma once

#include "p2p/packet.hpp"

#include <array>

namespace cohort {

class Bundle {
public:
    /// A longer payload gains too little to be worth another copy.
    static constexpr Count longest_payload = 1024;

    Bundle() {} // NOLINT(modernize-use-equals-default): leaves the bytes untouched.

    /// Adds a packet with the first `bytes` of `payload`, if it is short and there is room.
    bool try_add(Header header, const Buffer& payload, Count bytes) {
        const Count end = size_ + Count{sizeof header} + bytes;
        if (bytes > longest_payload || end > std::ssize(bytes_))
            return false;
        header.bytes = static_cast<std::uint16_t>(bytes);
        std::memcpy(bytes_.data() + size_, &header, sizeof header);
        pack(payload, 0, bytes_.data() + size_ + sizeof header, bytes);
        size_ = end;
        return true;
    }

    Buffer contents() const { return bytes_at(bytes_.data(), size_); }

private:
    std::array<std::byte, least_packet_limit> bytes_;
    Count size_ = 0;
};

} // namespace cohort
