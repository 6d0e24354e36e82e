/// What a process publishes so that others can reach it over the network, and how two cards yield a route.
///
/// No process knows by itself which of its interfaces lead to which host, so it listens on each that might. Both ends
/// of a pair work out the same route from the same two cards, and need no agreement.
#pragma once

#include "base/ip_address.hpp"

#include <rdma/fabric.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::ofi {

/// One endpoint of a process, as plain data.
struct Contact {
    std::array<std::byte, FI_NAME_MAX> name{}; ///< The provider's address.
    std::uint64_t largest_message = 0;
    Subnet subnet;                  ///< Around its IP address, if it has one.
    bool is_private_bridge = false; ///< By its name, the interface serves the host's containers or virtual machines.
    std::uint16_t beacon = 0;       ///< The port of its Beacon. 0 on a network that has no IP addresses.
    std::uint16_t desk = 0;         ///< The port of its Desk, likewise.

    bool has_ip_address() const { return beacon != 0; }
    std::string text() const;
};

struct Card {
    std::uint64_t key = 0; ///< Random. A frame for this process must carry it.
    std::uint64_t network_namespace = 0;
    std::string host;
    std::string provider;
    std::vector<Contact> contacts; ///< The best first.

    std::string encode() const;
    static Card decode(std::string_view bytes);

    bool can_talk_to(const Card& other) const;

    /// As in "on host a (10.0.0.1, 10.1.0.1)".
    std::string whereabouts() const;
};

/// An index into the contacts of each card.
struct Route {
    std::size_t first;
    std::size_t second;

    bool operator==(const Route&) const = default;
};

/// Both ends must pass the cards in the same order. Nothing if no two contacts can reach each other.
std::optional<Route> choose_route(const Card& first, const Card& second, bool same_host);

} // namespace cohort::ofi
