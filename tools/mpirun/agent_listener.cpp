#include "mpirun/agent_listener.hpp"

#include "base/host_name.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "mpirun/hosts.hpp"

#include <netinet/in.h>

namespace cohort::tools {
namespace {

constexpr std::chrono::seconds hello_timeout{60};

std::string new_secret() {
    return fmt::format("{:016x}{:016x}", random_bits(), random_bits());
}

/// A dual-stack socket, or an IPv4 one if the kernel has no IPv6.
Descriptor open_listener() {
    Descriptor listener = stream_socket(AF_INET6);
    constexpr int off = 0;
    if (!listener || setsockopt(listener.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off) != 0)
        listener = stream_socket(AF_INET);
    // A socket that has not been bound gets a free port on every interface.
    if (!listener || listen(listener.get(), INT_MAX) != 0)
        fail_system("listen for the job's hosts");
    return listener;
}

std::uint16_t port_of(const Descriptor& socket) {
    sockaddr_in6 address{}; // The port is in the same place for IPv4.
    socklen_t size = sizeof address;
    getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
}

} // namespace

AgentListener::AgentListener()
    : listener_(open_listener()),
      contact_{port_of(listener_), new_secret(), new_secret(), own_host_name(), own_addresses()} {
    std::erase_if(contact_.addresses,
                  [](const IpAddress& address) { return address.is_loopback() || address.is_link_local(); });
    poller_.add(listener_.get());
}

std::vector<AgentConnection> AgentListener::accept_agents() {
    std::vector<AgentConnection> accepted;
    for (const int ready : poller_.ready()) {
        const auto pending = unauthenticated_.find(ready);
        if (pending == unauthenticated_.end())
            continue;
        Connection& connection = pending->second.connection;
        const std::optional<Message> hello = connection.receive();
        if (!hello && !connection.has_ended())
            continue;
        poller_.remove(ready);
        const std::vector<std::string> words = split_at(hello ? hello->text : "", " ");
        if (words.size() == 3 && words[0] == contact_.password && hello->number >= 0 && hello->number < most_ranks)
            if (const std::optional<int> channel = number_between(words[1], 0, control_channel))
                accepted.push_back({hello->number, *channel, words[2], std::move(connection)});
        unauthenticated_.erase(pending);
    }
    accept_connections();
    return accepted;
}

void AgentListener::accept_connections() {
    const Time now = Clock::now();
    if (now >= next_sweep_) {
        std::erase_if(unauthenticated_, [&](const auto& entry) { return now >= entry.second.deadline; });
        next_sweep_ = now + hello_timeout;
    }
    while (listener_) {
        Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
        if (!socket && errno != EMFILE && errno != ENFILE)
            return;
        if (constexpr int reserved_for_mpirun = 8; !socket || !has_descriptors(reserved_for_mpirun)) {
            listener_ = {}; // Further agents are refused, and their ranks run without one.
            return;
        }
        const int number = socket.get();
        poller_.add(number);
        const auto pending =
            unauthenticated_.emplace(number, Unauthenticated{Connection(std::move(socket)), now + hello_timeout});
        pending.first->second.connection.send({Message::Kind::Greeting, 0, contact_.greeting});
    }
}

} // namespace cohort::tools
