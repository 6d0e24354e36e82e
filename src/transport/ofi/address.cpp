#include "transport/ofi/address.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace cohort::ofi {
namespace {

void append(std::string& bytes, const auto& value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

void expect(bool well_formed) {
    if (!well_formed)
        fail(MPI_ERR_OTHER, "another process published a malformed address; is it linked with this version of Cohort?");
}

void take(std::string_view& bytes, auto& value) {
    expect(bytes.size() >= sizeof value);
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&value), sizeof value));
}

std::string take_text(std::string_view& bytes) {
    std::string text(bytes.substr(0, bytes.find('\0')));
    bytes.remove_prefix(std::min(bytes.size(), text.size() + 1));
    return text;
}

/// Field by field, so that no padding travels.
void append_endpoint(std::string& bytes, const EndpointAddress& endpoint) {
    append(bytes, static_cast<std::uint16_t>(endpoint.name.size()));
    bytes += endpoint.name;
    append(bytes, endpoint.largest_message);
    append(bytes, endpoint.subnet);
    append(bytes, endpoint.liveness_port);
    append(bytes, endpoint.delivery_port);
    append(bytes, endpoint.interface);
    append(bytes, endpoint.grade);
    append(bytes, endpoint.is_private_bridge);
}

EndpointAddress take_endpoint(std::string_view& bytes) {
    EndpointAddress endpoint;
    std::uint8_t is_private_bridge = 0;
    std::uint16_t name_length = 0;
    take(bytes, name_length);
    expect(bytes.size() >= name_length);
    endpoint.name = bytes.substr(0, name_length);
    bytes.remove_prefix(name_length);
    take(bytes, endpoint.largest_message);
    take(bytes, endpoint.subnet);
    take(bytes, endpoint.liveness_port);
    take(bytes, endpoint.delivery_port);
    take(bytes, endpoint.interface);
    take(bytes, endpoint.grade);
    take(bytes, is_private_bridge);
    expect(endpoint.largest_message > 0 && endpoint.subnet.bits <= 8 * sizeof(IpAddress) && is_private_bridge <= 1);
    endpoint.is_private_bridge = is_private_bridge == 1;
    return endpoint;
}

/// Whether what `sender` addresses to `endpoint`, which is on another host, would come back to its own host.
bool would_loop_back(const Address& sender, const EndpointAddress& endpoint) {
    const IpAddress& address = endpoint.subnet.address;
    const auto is_the_same = [&](const EndpointAddress& own) { return own.subnet.address == address; };
    return endpoint.has_ip_address() && (address.is_loopback() || std::ranges::any_of(sender.endpoints, is_the_same));
}

bool needs_router(const EndpointAddress& one, const EndpointAddress& other) {
    return !one.subnet.contains(other.subnet.address) || !other.subnet.contains(one.subnet.address);
}

/// The best of the routes that work and that `is_wanted` accepts.
std::optional<Route> best_route(const Address& first, const Address& second, bool same_host, const auto& is_wanted) {
    const bool share_interfaces = same_host && first.network_namespace == second.network_namespace;
    const auto works = [&](const EndpointAddress& one, const EndpointAddress& other) {
        return one.subnet.address.is_version_4() == other.subnet.address.is_version_4() &&
               (share_interfaces || !(would_loop_back(first, other) || would_loop_back(second, one))) &&
               is_wanted(one, other);
    };
    const auto drawbacks = [&](const Route& route) {
        const EndpointAddress& one = first.endpoints[route.first];
        const EndpointAddress& other = second.endpoints[route.second];
        return std::tuple(one.is_private_bridge + other.is_private_bridge, needs_router(one, other),
                          route.first + route.second);
    };

    std::optional<Route> best;
    for (Route route{0, 0}; route.first < first.endpoints.size(); ++route.first)
        for (route.second = 0; route.second < second.endpoints.size(); ++route.second)
            if (works(first.endpoints[route.first], second.endpoints[route.second]) &&
                (!best || drawbacks(route) < drawbacks(*best)))
                best = route;
    return best;
}

} // namespace

std::string EndpointAddress::text() const {
    if (has_ip_address())
        return subnet.address.text();
    std::string digits;
    for (const char byte : name)
        digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
    return digits.substr(0, digits.find_last_not_of('0') / 2 * 2 + 2);
}

std::string Address::encode() const {
    std::string bytes = host + '\0' + provider + '\0';
    append(bytes, key);
    append(bytes, network_namespace);
    for (const EndpointAddress& endpoint : endpoints)
        append_endpoint(bytes, endpoint);
    return bytes;
}

Address Address::decode(std::string_view bytes) {
    Address address;
    address.host = take_text(bytes);
    address.provider = take_text(bytes);
    take(bytes, address.key);
    take(bytes, address.network_namespace);
    while (!bytes.empty())
        address.endpoints.push_back(take_endpoint(bytes));
    return address;
}

bool Address::can_talk_to(const Address& other) const {
    const auto current_name = [](std::string_view name) { return name == "net" ? "tcp" : name; }; // Since version 1.18.
    return current_name(provider) == current_name(other.provider);
}

std::string Address::describe() const {
    std::vector<std::string> addresses;
    addresses.reserve(endpoints.size());
    for (const EndpointAddress& endpoint : endpoints)
        addresses.push_back(endpoint.text());
    return fmt::format("on host {} ({})", host, join(addresses, ", "));
}

std::optional<Route> choose_route(const Address& first, const Address& second, bool same_host) {
    if (!first.can_talk_to(second))
        return std::nullopt;
    return best_route(first, second, same_host, [](const EndpointAddress&, const EndpointAddress&) { return true; });
}

std::vector<Route> choose_rails(const Address& first, const Address& second, bool same_host) {
    std::vector<Route> rails;
    const auto adds_a_rail = [&](const EndpointAddress& one, const EndpointAddress& other) {
        const auto complements = [](const EndpointAddress& endpoint, const EndpointAddress& taken) {
            return endpoint.interface != taken.interface && endpoint.grade == taken.grade &&
                   !endpoint.is_private_bridge;
        };
        return !needs_router(one, other) && std::ranges::all_of(rails, [&](const Route& rail) {
            return complements(one, first.endpoints[rail.first]) && complements(other, second.endpoints[rail.second]);
        });
    };
    for (std::optional<Route> route = choose_route(first, second, same_host); route;
         route = same_host || rails.size() == most_rails ? std::nullopt : best_route(first, second, false, adds_a_rail))
        rails.push_back(*route);
    return rails;
}

} // namespace cohort::ofi
