/// What the fast path of MPI_Send needs of a communicator, worked out beforehand.
#pragma once

#include "engine/fast_path.hpp"
#include "p2p/packet.hpp"

namespace cohort {

/// Serves peers whose ids are evenly spaced and who all take the same header, as most communicators' members do.
class FastRoutes {
public:
    /// No route at all.
    FastRoutes() = default;
    FastRoutes(const Group& peers, const Header& common)
        : first_(number(peers[0])), stride_(peers.stride()), size_(peers.size()), header_(common) {
        assert(peers.is_regular());
    }

    /// Null if the fast path to that rank is closed, or if there is no such rank.
    [[gnu::always_inline]] FastConnection* connection_to(int rank) const {
        if (static_cast<unsigned>(rank) >= size_) [[unlikely]]
            return nullptr;
        return FastPath::connection_to(ProcessId{first_ + rank * stride_});
    }

    Header header(int tag, std::size_t bytes) const {
        Header header = header_;
        header.bytes = static_cast<std::uint16_t>(bytes);
        header.kind = PacketKind::eager;
        header.tag = tag;
        return header;
    }

private:
    int first_ = 0;
    int stride_ = 0;
    unsigned size_ = 0;
    Header header_;
};

} // namespace cohort
