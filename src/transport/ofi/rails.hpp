/// The rails of a connection: pairs of endpoints over which the stripes of a long message can travel side by side.
///
/// The first rail is the connection's own route, and carries all packets. Two addresses in one subnet do not prove that
/// a further rail leads anywhere, so a receiver uses it only once a probe over it has been answered over it. It starts
/// to probe when it first expects a long message. A rail that never answers costs nothing but those probes.
#pragma once

#include "base/clock.hpp"
#include "transport/ofi/endpoint.hpp"

#include <bitset>

namespace cohort::ofi {

using RailSet = std::bitset<most_rails>;

/// What has come over the further rails from one peer.
struct RailNews {
    RailSet probed; ///< And not answered yet.
    RailSet confirmed;
};

class Rails {
public:
    struct Ends {
        Endpoint* endpoint;
        EndpointAddress remote;
    };

    explicit Rails(const std::vector<Ends>& ends);

    /// Those that the next long message from the peer is to use.
    RailSet choose(const RailNews& news);
    /// Whether these could be the peer's choice.
    bool has(RailSet rails) const { return rails[0] && (rails >> rails_.size()).none(); }

    Endpoint& endpoint(std::size_t rail) const { return *rails_[rail].ends.endpoint; }
    /// The peer's, as that endpoint knows it.
    fi_addr_t address(std::size_t rail);
    void remove_addresses();

    /// Sends the probes and the answers that are due, as copies of `frame`. Call this regularly.
    void probe(Nanoseconds time, RailNews& news, const Frame& frame);

private:
    struct Rail {
        Ends ends;
        fi_addr_t address = FI_ADDR_NOTAVAIL; ///< Inserted on first use.
        int attempts = 0;
        int probes = 0;
        Nanoseconds next_probe = 0;
    };

    bool try_send(std::size_t rail, FrameKind kind, Frame frame);

    std::vector<Rail> rails_;
    bool wants_stripes_ = false;
};

} // namespace cohort::ofi
