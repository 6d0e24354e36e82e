/// The rails of a connection: pairs of endpoints over which the stripes of a long message can travel side by side.
///
/// The first rail is the connection's own route, and carries all packets. Two addresses in one subnet do not prove that
/// a further rail leads anywhere, so a receiver uses it only once a probe over it has been answered over it. It starts
/// to probe when it first expects a long message. A rail that never answers costs nothing but those probes.
///
/// Nor do two interfaces of one speed prove two equal paths. So each rail's share follows the rate at which its earlier
/// stripes have arrived, which makes the stripes of a message end together.
#pragma once

#include "base/clock.hpp"
#include "transport/ofi/endpoint.hpp"

#include <bitset>

namespace cohort::ofi {

using RailSet = std::bitset<most_rails>;

/// The proportions in which the rails carry a message. A rail with 0 is left out.
using Shares = std::array<std::uint8_t, most_rails>;
constexpr int share_bits = 5;
constexpr Shares first_rail_alone{1};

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

    /// For the next long message from the peer.
    Shares choose(const RailNews& news);
    /// A stripe that was one of several has arrived, `duration` after it was asked for.
    void note_stripe(std::size_t rail, Count bytes, Nanoseconds duration);

    std::size_t size() const { return rails_.size(); }
    bool is_in_use(std::size_t rail) const { return rails_[rail].address != FI_ADDR_NOTAVAIL; }
    /// As in "10.1.0.1 to 10.1.0.2".
    std::string describe(std::size_t rail) const;

    Endpoint& endpoint(std::size_t rail) const { return *rails_[rail].ends.endpoint; }
    const EndpointAddress& remote(std::size_t rail) const { return rails_[rail].ends.remote; }
    /// The peer's, as that endpoint knows it.
    fi_addr_t address(std::size_t rail);
    void remove_addresses();

    /// Sends the probes and the answers that are due, as copies of `frame`. Call this regularly.
    void probe(Nanoseconds time, RailNews& news, const Frame& frame);

private:
    struct Rail {
        Ends ends;
        fi_addr_t address = FI_ADDR_NOTAVAIL; ///< Inserted on first use.
        double rate = 0;                      ///< In bytes a nanosecond, or 0 before its first stripe.
        int attempts = 0;
        int probes = 0;
        Nanoseconds next_probe = 0;
    };

    bool try_send(std::size_t rail, FrameKind kind, Frame frame);

    std::vector<Rail> rails_;
    std::uint64_t choices_ = 0;
};

} // namespace cohort::ofi
