/// The network address of a process (its business card), and the choice of a route between two of them.
///
/// A process cannot know which of its interfaces leads to which host, so it opens an endpoint on each that might. Both
/// peers compute the same route from the same two addresses, and so need no handshake.
#pragma once

#include "base/ip_address.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::ofi {

/// One endpoint of a process, as plain data.
struct EndpointAddress {
    std::string name{}; ///< The provider's address, as bytes.
    std::uint64_t largest_message = 0;
    Subnet subnet;                   ///< Around its IP address, if it has one.
    bool is_private_bridge = false;  ///< By its name, the interface serves the host's containers or virtual machines.
    std::uint16_t liveness_port = 0; ///< For a LivenessProbe. 0 on a network that has no IP addresses.
    std::uint16_t delivery_port = 0; ///< For a DeliveryCheck, likewise.
    std::uint8_t interface = 0;      ///< The same for the process's endpoints that are on one interface.
    std::uint8_t grade = 0;          ///< The same for those that are equally near to it and equally fast.

    bool has_ip_address() const { return liveness_port != 0; }
    std::string text() const;
};

struct Address {
    std::uint64_t key = 0; ///< Random. A frame for this process must carry it.
    std::uint64_t network_namespace = 0;
    std::string host;
    std::string provider;
    std::vector<EndpointAddress> endpoints; ///< The best first.

    std::string encode() const;
    static Address decode(std::string_view bytes);

    bool can_talk_to(const Address& other) const;

    /// As in "on host a (10.0.0.1, 10.1.0.1)".
    std::string describe() const;
};

/// An index into the endpoints of each process's address.
struct Route {
    std::size_t first;
    std::size_t second;

    bool operator==(const Route&) const = default;
};

/// Both peers must pass the addresses in the same order. Nothing if no two endpoints can reach each other.
std::optional<Route> choose_route(const Address& first, const Address& second, bool same_host);

/// The most routes that a connection has.
constexpr std::size_t most_rails = 4;

/// The same route, followed by those that could carry stripes of a long message beside it. Each has interfaces of its
/// own, which are as good as the first's at both ends, and needs no router. Empty if there is no route.
std::vector<Route> choose_rails(const Address& first, const Address& second, bool same_host);

} // namespace cohort::ofi
