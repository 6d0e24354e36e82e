/// The links that a short message may take at once, without asking the destination's Peer.
#pragma once

#include "p2p/packet.hpp"

namespace cohort {

namespace shm {
class Link;
}

/// By process id. The Peer keeps an entry null unless the process is local, and nothing waits or is throttled.
inline shm::Link** express_links = nullptr;

/// The express links to evenly spaced processes that all take the same header, as most communicators' members do.
class ExpressRoutes {
public:
    ExpressRoutes() = default;
    ExpressRoutes(ProcessId first, int stride, int size, const Header& common)
        : first_(express_links + number(first)), stride_(stride), size_(size), header_(common) {}

    /// Null if there is none, or no such rank.
    shm::Link* link(int rank) const {
        const auto index = static_cast<unsigned>(rank);
        return index < size_ ? first_[index * stride_] : nullptr;
    }

    Header header(int tag, std::size_t bytes) const {
        Header header = header_;
        header.bytes = static_cast<std::uint16_t>(bytes);
        header.kind = PacketKind::eager;
        header.tag = tag;
        return header;
    }

private:
    shm::Link* const* first_ = nullptr;
    std::int64_t stride_ = 0;
    unsigned size_ = 0;
    Header header_;
};

} // namespace cohort
