/// IP addresses and subnets of both versions, as plain data that can be sent to other processes.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct sockaddr;
struct sockaddr_storage;

namespace cohort {

struct IpAddress {
    /// Nothing for a null pointer or another family.
    static std::optional<IpAddress> of(const sockaddr* socket);
    static std::optional<IpAddress> parse(const std::string& text);
    static IpAddress loopback() { return {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff, 127, 0, 0, 1}}; }

    bool is_version_4() const;
    bool is_loopback() const;
    /// Whether it is one of the IPv6 addresses that mean nothing without an interface.
    bool is_link_local() const;

    std::string text() const;
    sockaddr_storage with_port(std::uint16_t port) const;

    bool operator==(const IpAddress&) const = default;

    std::array<std::uint8_t, 16> bytes{}; ///< IPv4 is mapped into IPv6: ::ffff:a.b.c.d.
};

/// The addresses of all this machine's interfaces.
std::vector<IpAddress> own_addresses();

struct Subnet {
    /// Reads "10.1.0.0/16" or "fd00::/64". A bare address is a subnet of one.
    static std::optional<Subnet> parse(std::string_view text);

    bool contains(const IpAddress& other) const;

    IpAddress address;     ///< Any member.
    std::uint8_t bits = 0; ///< How many of the 128 all members share.
};

} // namespace cohort
