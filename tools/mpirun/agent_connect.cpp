#include "mpirun/agent_connect.hpp"

#include "base/host_name.hpp"
#include "mpirun/hosts.hpp"
#include "mpirun/system.hpp"

#include <sys/socket.h>

namespace cohort::tools {
namespace {

constexpr std::chrono::seconds connect_timeout{20};
/// An address may be unreachable, so the next is tried in parallel after this delay.
constexpr std::chrono::milliseconds attempt_delay{250};

struct Attempt {
    IpAddress address;
    Connection connection;
};

/// mpirun's addresses, less those that this host has too (often docker0's), which would connect to this host.
std::vector<IpAddress> candidates(const Contact& contact) {
    const std::vector<IpAddress> own = own_addresses();
    std::vector<IpAddress> addresses = contact.addresses;
    std::erase_if(addresses, [&](const IpAddress& address) { return std::ranges::count(own, address) != 0; });
    if (addresses.empty() || contact.host == own_host_name())
        addresses.insert(addresses.begin(), *IpAddress::parse("127.0.0.1"));
    return addresses;
}

std::optional<Attempt> start_attempt(const IpAddress& address, std::uint16_t port) {
    const sockaddr_storage target = address.with_port(port);
    Descriptor socket = stream_socket(target.ss_family);
    if (!socket ||
        (connect(socket.get(), reinterpret_cast<const sockaddr*>(&target), sizeof target) != 0 && errno != EINPROGRESS))
        return std::nullopt;
    return Attempt{address, Connection(std::move(socket))};
}

/// The first connection on which mpirun's Greeting arrives. Nothing is sent to any other server that answers.
std::optional<Attempt> connect_to_any(const Contact& contact, std::span<const IpAddress> addresses) {
    const Time deadline = Clock::now() + connect_timeout;
    std::vector<Attempt> attempts;
    while (Clock::now() < deadline && !(attempts.empty() && addresses.empty())) {
        if (!addresses.empty()) {
            std::optional<Attempt> attempt = start_attempt(addresses.front(), contact.port);
            addresses = addresses.subspan(1);
            if (!attempt)
                continue;
            attempts.push_back(std::move(*attempt));
        }
        std::vector<pollfd> watched;
        watched.reserve(attempts.size());
        for (const Attempt& attempt : attempts)
            watched.push_back({attempt.connection.descriptor(), POLLIN, 0});
        wait_for(watched, addresses.empty() ? deadline : Clock::now() + attempt_delay);
        for (auto attempt = attempts.begin(); attempt != attempts.end();) {
            const std::optional<Message> greeting = attempt->connection.receive();
            if (greeting && greeting->text == contact.greeting)
                return std::move(*attempt);
            attempt = greeting || attempt->connection.has_ended() ? attempts.erase(attempt) : attempt + 1;
        }
    }
    return std::nullopt;
}

} // namespace

std::map<int, Connection> connect_to_mpirun(const Contact& contact, int rank) {
    std::map<int, Connection> connections;
    std::vector<IpAddress> addresses = candidates(contact);
    for (int channel = rank == 0 ? STDIN_FILENO : STDOUT_FILENO; channel <= control_channel; ++channel) {
        std::optional<Attempt> success = connect_to_any(contact, addresses);
        if (!success)
            return {};
        addresses = {success->address};
        connections.emplace(channel, std::move(success->connection));
    }
    for (const auto& [channel, connection] : connections)
        connection.send(
            {Message::Kind::Hello, rank, fmt::format("{} {} {}", contact.password, channel, own_host_name())});
    return connections;
}

} // namespace cohort::tools
