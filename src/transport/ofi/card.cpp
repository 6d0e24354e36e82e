#include "transport/ofi/card.hpp"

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
void append_contact(std::string& bytes, const Contact& contact) {
    append(bytes, contact.name);
    append(bytes, contact.largest_message);
    append(bytes, contact.subnet);
    append(bytes, contact.beacon);
    append(bytes, contact.desk);
    append(bytes, contact.is_private_bridge);
}

Contact take_contact(std::string_view& bytes) {
    Contact contact;
    std::uint8_t is_private_bridge = 0;
    take(bytes, contact.name);
    take(bytes, contact.largest_message);
    take(bytes, contact.subnet);
    take(bytes, contact.beacon);
    take(bytes, contact.desk);
    take(bytes, is_private_bridge);
    expect(contact.largest_message > 0 && contact.subnet.bits <= 8 * sizeof(IpAddress) && is_private_bridge <= 1);
    contact.is_private_bridge = is_private_bridge == 1;
    return contact;
}

/// Whether what `sender` addresses to `contact`, which is on another host, would stay on its own.
bool stays_at_home(const Card& sender, const Contact& contact) {
    const IpAddress& address = contact.subnet.address;
    const auto is_the_same = [&](const Contact& own) { return own.subnet.address == address; };
    return contact.has_ip_address() && (address.is_loopback() || std::ranges::any_of(sender.contacts, is_the_same));
}

} // namespace

std::string Contact::text() const {
    if (has_ip_address())
        return subnet.address.text();
    std::string digits;
    for (const std::byte byte : name)
        digits += fmt::format("{:02x}", static_cast<int>(byte));
    return digits.substr(0, digits.find_last_not_of('0') / 2 * 2 + 2);
}

std::string Card::encode() const {
    std::string bytes = host + '\0' + provider + '\0';
    append(bytes, key);
    append(bytes, network_namespace);
    for (const Contact& contact : contacts)
        append_contact(bytes, contact);
    return bytes;
}

Card Card::decode(std::string_view bytes) {
    Card card;
    card.host = take_text(bytes);
    card.provider = take_text(bytes);
    take(bytes, card.key);
    take(bytes, card.network_namespace);
    while (!bytes.empty())
        card.contacts.push_back(take_contact(bytes));
    return card;
}

bool Card::can_talk_to(const Card& other) const {
    const auto current_name = [](std::string_view name) { return name == "net" ? "tcp" : name; }; // Since version 1.18.
    return current_name(provider) == current_name(other.provider);
}

std::string Card::whereabouts() const {
    std::vector<std::string> addresses;
    addresses.reserve(contacts.size());
    for (const Contact& contact : contacts)
        addresses.push_back(contact.text());
    return fmt::format("on host {} ({})", host, join(addresses, ", "));
}

std::optional<Route> choose_route(const Card& first, const Card& second, bool same_host) {
    if (!first.can_talk_to(second))
        return std::nullopt;
    const bool share_interfaces = same_host && first.network_namespace == second.network_namespace;
    const auto works = [&](const Contact& one, const Contact& other) {
        return one.subnet.address.is_version_4() == other.subnet.address.is_version_4() &&
               (share_interfaces || !(stays_at_home(first, other) || stays_at_home(second, one)));
    };
    const auto drawbacks = [&](const Route& route) {
        const Contact& one = first.contacts[route.first];
        const Contact& other = second.contacts[route.second];
        const bool needs_router =
            !one.subnet.contains(other.subnet.address) || !other.subnet.contains(one.subnet.address);
        return std::tuple(one.is_private_bridge + other.is_private_bridge, needs_router, route.first + route.second);
    };

    std::optional<Route> best;
    for (Route route{0, 0}; route.first < first.contacts.size(); ++route.first)
        for (route.second = 0; route.second < second.contacts.size(); ++route.second)
            if (works(first.contacts[route.first], second.contacts[route.second]) &&
                (!best || drawbacks(route) < drawbacks(*best)))
                best = route;
    return best;
}

} // namespace cohort::ofi
