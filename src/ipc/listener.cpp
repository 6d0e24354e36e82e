#include "ipc/listener.hpp"

#include "base/host_name.hpp"
#include "base/random.hpp"
#include "base/resources.hpp"

#include <climits>

#include <netinet/in.h>

namespace cohort::ipc {
namespace {

constexpr Nanoseconds hello_timeout = 60 * second;

std::string new_secret() {
    return fmt::format("{:016x}{:016x}", random_bits(), random_bits());
}

/// Dual-stack, or IPv4 if the kernel has no IPv6. A socket that is not bound gets a free port on every interface.
Descriptor socket_for_any_host() {
    Descriptor socket = tcp_socket(AF_INET6);
    constexpr int off = 0;
    if (socket && setsockopt(socket.get(), IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off) == 0)
        return socket;
    return tcp_socket(AF_INET);
}

Descriptor socket_for_this_host() {
    const sockaddr_storage address = IpAddress::loopback().with_port(0);
    Descriptor socket = tcp_socket(address.ss_family);
    if (socket && bind(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
        fail_system("listen on loopback");
    return socket;
}

std::uint16_t port_of(const Descriptor& socket) {
    sockaddr_in6 address{}; // The port is in the same place for IPv4.
    socklen_t size = sizeof address;
    getsockname(socket.get(), reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
}

/// Takes as long wherever they differ.
bool starts_with_secret(std::string_view text, std::string_view secret) {
    int difference = text.size() < secret.size() ? 1 : 0;
    for (std::size_t index = 0; index < std::min(text.size(), secret.size()); ++index)
        difference |= text[index] ^ secret[index];
    return difference == 0;
}

} // namespace

Listener::Listener(Reach reach) : socket_(reach == Reach::any_host ? socket_for_any_host() : socket_for_this_host()) {
    if (!socket_ || listen(socket_.get(), INT_MAX) != 0)
        fail_system("listen on a TCP socket");
    contact_ = {port_of(socket_), new_secret(), new_secret(), own_host_name(), {}};
    if (reach == Reach::any_host)
        std::ranges::copy_if(own_addresses(), std::back_inserter(contact_.addresses),
                             [](const IpAddress& own) { return !own.is_loopback() && !own.is_link_local(); });
    poller_.add(socket_.get());
}

std::vector<Listener::Client> Listener::take_clients() {
    std::vector<Client> clients;
    for (const int ready : poller_.ready()) {
        const auto pending = unauthenticated_.find(ready);
        if (pending == unauthenticated_.end())
            continue;
        constexpr std::size_t longest_hello = 4096;
        Stream& stream = pending->second.stream;
        const std::optional<std::string> hello = stream.receive(longest_hello);
        if (!hello && !stream.has_ended())
            continue;
        poller_.remove(ready);
        if (hello && starts_with_secret(*hello, contact_.password))
            clients.push_back({std::move(stream), hello->substr(contact_.password.size())});
        unauthenticated_.erase(pending);
    }
    return clients;
}

bool Listener::greet_new() {
    const Nanoseconds time = now();
    if (time >= next_sweep_) {
        std::erase_if(unauthenticated_, [&](const auto& entry) { return time >= entry.second.deadline; });
        next_sweep_ = time + hello_timeout;
    }
    while (socket_) {
        Descriptor accepted(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
        if (!accepted && errno != EMFILE && errno != ENFILE)
            break;
        if (constexpr int left_for_other_uses = 8; !accepted || !has_descriptors(left_for_other_uses))
            return false;
        const int number = accepted.get();
        poller_.add(number);
        const auto entry =
            unauthenticated_.emplace(number, Unauthenticated{Stream(std::move(accepted)), time + hello_timeout});
        entry.first->second.stream.send(contact_.greeting);
    }
    return true;
}

} // namespace cohort::ipc
