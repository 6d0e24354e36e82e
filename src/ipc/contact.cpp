#include "ipc/contact.hpp"

#include "base/host_name.hpp"
#include "base/text.hpp"

#include <sys/socket.h>

namespace cohort::ipc {
namespace {

/// An address may be unreachable, so the next is tried in parallel after this delay.
constexpr Nanoseconds attempt_delay = 250 * millisecond;

std::optional<Contact::Greeted> start_attempt(const IpAddress& address, std::uint16_t port) {
    const sockaddr_storage target = address.with_port(port);
    Descriptor socket = tcp_socket(target.ss_family);
    if (!socket && errno != EAFNOSUPPORT)
        fail_system("open a TCP socket");
    if (!socket ||
        (connect(socket.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0 && errno != EINPROGRESS))
        return std::nullopt;
    return Contact::Greeted{address, Stream(std::move(socket))};
}

} // namespace

std::optional<Contact> Contact::parse(std::string_view text) {
    constexpr std::size_t words_before_addresses = 4;
    const std::vector<std::string> words = split_at(text, ",");
    const std::optional<int> port =
        words.size() < words_before_addresses ? std::nullopt : number_between(words[0], 1, UINT16_MAX);
    if (!port)
        return std::nullopt;
    Contact contact{static_cast<std::uint16_t>(*port), words[1], words[2], words[3], {}};
    for (const std::string& word : std::span(words).subspan(words_before_addresses))
        if (const std::optional<IpAddress> address = IpAddress::parse(word))
            contact.addresses.push_back(*address);
    return contact;
}

std::string Contact::text() const {
    std::vector<std::string> words{std::to_string(port), greeting, password, host};
    for (const IpAddress& address : addresses)
        words.push_back(address.text());
    return join(words, ",");
}

/// An address that this host has too (often docker0's) would lead to this host.
std::vector<IpAddress> Contact::candidates() const {
    std::vector<IpAddress> others = addresses;
    if (!others.empty())
        std::erase_if(others, [own = own_addresses()](const auto& each) { return std::ranges::count(own, each) != 0; });
    if (others.empty() || host == own_host_name())
        others.insert(others.begin(), IpAddress::loopback());
    return others;
}

std::optional<Contact::Greeted> Contact::connect(std::span<const IpAddress> tried, Wait& wait,
                                                 Nanoseconds deadline) const {
    std::vector<Greeted> attempts;
    while (now() < deadline && !(attempts.empty() && tried.empty())) {
        if (!tried.empty()) {
            std::optional<Greeted> attempt = start_attempt(tried.front(), port);
            tried = tried.subspan(1);
            if (!attempt)
                continue;
            attempts.push_back(std::move(*attempt));
        }
        std::vector<pollfd> watched;
        watched.reserve(attempts.size());
        for (const Greeted& attempt : attempts)
            watched.push_back({attempt.stream.descriptor(), POLLIN, 0});
        wait(watched, tried.empty() ? deadline : std::min(deadline, now() + attempt_delay));
        for (auto attempt = attempts.begin(); attempt != attempts.end();) {
            const std::optional<std::string> first = attempt->stream.receive();
            if (first == greeting)
                return std::move(*attempt);
            attempt = first || attempt->stream.has_ended() ? attempts.erase(attempt) : attempt + 1;
        }
    }
    return std::nullopt;
}

} // namespace cohort::ipc
