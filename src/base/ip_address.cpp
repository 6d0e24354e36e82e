#include "base/ip_address.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include <arpa/inet.h>
#include <ifaddrs.h>

namespace cohort {
namespace {

constexpr std::array<std::uint8_t, 12> version_4_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::size_t version_4_start = version_4_prefix.size();

IpAddress mapped(const in_addr& version_4) {
    IpAddress address;
    std::ranges::copy(version_4_prefix, address.bytes.begin());
    std::memcpy(&address.bytes[version_4_start], &version_4, sizeof version_4);
    return address;
}

} // namespace

std::optional<IpAddress> IpAddress::of(const sockaddr* socket) {
    if (socket && socket->sa_family == AF_INET)
        return mapped(reinterpret_cast<const sockaddr_in*>(socket)->sin_addr);
    if (socket && socket->sa_family == AF_INET6)
        return IpAddress{std::to_array(reinterpret_cast<const sockaddr_in6*>(socket)->sin6_addr.s6_addr)};
    return std::nullopt;
}

std::optional<IpAddress> IpAddress::parse(const std::string& text) {
    if (in_addr version_4{}; inet_pton(AF_INET, text.c_str(), &version_4) == 1)
        return mapped(version_4);
    if (IpAddress address; inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1)
        return address;
    return std::nullopt;
}

bool IpAddress::is_version_4() const {
    return std::equal(version_4_prefix.begin(), version_4_prefix.end(), bytes.begin());
}

bool IpAddress::is_loopback() const {
    return is_version_4() ? bytes[version_4_start] == IN_LOOPBACKNET : bytes == std::to_array(in6addr_loopback.s6_addr);
}

bool IpAddress::is_link_local() const {
    return Subnet{{{0xfe, 0x80}}, 10}.contains(*this);
}

std::string IpAddress::text() const {
    std::array<char, INET6_ADDRSTRLEN> letters{};
    return is_version_4() ? inet_ntop(AF_INET, &bytes[version_4_start], letters.data(), letters.size())
                          : inet_ntop(AF_INET6, bytes.data(), letters.data(), letters.size());
}

sockaddr_storage IpAddress::with_port(std::uint16_t port) const {
    sockaddr_storage storage{};
    if (is_version_4()) {
        sockaddr_in socket{AF_INET, htons(port), {}, {}};
        std::memcpy(&socket.sin_addr, &bytes[version_4_start], sizeof socket.sin_addr);
        std::memcpy(&storage, &socket, sizeof socket);
    } else {
        sockaddr_in6 socket{AF_INET6, htons(port), 0, {}, 0};
        std::memcpy(&socket.sin6_addr, bytes.data(), sizeof socket.sin6_addr);
        std::memcpy(&storage, &socket, sizeof socket);
    }
    return storage;
}

std::vector<IpAddress> own_addresses() {
    std::vector<IpAddress> addresses;
    ifaddrs* interfaces = nullptr;
    if (getifaddrs(&interfaces) != 0)
        return addresses;
    for (const ifaddrs* entry = interfaces; entry; entry = entry->ifa_next)
        if (const std::optional<IpAddress> address = IpAddress::of(entry->ifa_addr))
            addresses.push_back(*address);
    freeifaddrs(interfaces);
    return addresses;
}

std::optional<Subnet> Subnet::parse(std::string_view text) {
    const std::size_t slash = text.find('/');
    const std::optional<IpAddress> address = IpAddress::parse(std::string(text.substr(0, slash)));
    if (!address)
        return std::nullopt;
    const unsigned width = address->is_version_4() ? 32 : 128;
    unsigned length = width;
    if (slash != std::string_view::npos) {
        const auto [rest, problem] = std::from_chars(text.begin() + slash + 1, text.end(), length);
        if (problem != std::errc{} || rest != text.end() || length > width)
            return std::nullopt;
    }
    return Subnet{*address, static_cast<std::uint8_t>(128 - width + length)};
}

bool Subnet::contains(const IpAddress& other) const {
    for (int bit = 0; bit < bits; ++bit)
        if ((address.bytes[bit / 8] ^ other.bytes[bit / 8]) & (0x80 >> (bit % 8)))
            return false;
    return true;
}

} // namespace cohort
