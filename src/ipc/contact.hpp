/// How to reach a Listener (ipc/listener.hpp), and the client's side of its handshake.
///
/// The listener opens each connection with its greeting, since another server may have that port at one of the
/// addresses. Only then does the client send its hello, which starts with the password.
#pragma once

#include "base/ip_address.hpp"
#include "ipc/stream.hpp"

namespace cohort::ipc {

/// It holds secrets, so it must not appear on a command line or in a message.
struct Contact {
    static std::optional<Contact> parse(std::string_view text);
    std::string text() const;

    /// The addresses that are worth trying from this host, in order.
    std::vector<IpAddress> candidates() const;

    struct Greeted {
        IpAddress address;
        Stream stream;
    };
    /// The first connection on which the greeting arrives. Nothing once all have failed, or at the deadline.
    std::optional<Greeted> connect(std::span<const IpAddress> tried, Wait& wait, Nanoseconds deadline) const;
    void send_hello(const Stream& stream, std::string_view hello) const { stream.send(password + std::string(hello)); }

    std::uint16_t port = 0;
    std::string greeting;
    std::string password;
    std::string host;
    std::vector<IpAddress> addresses; ///< Besides loopback.
};

} // namespace cohort::ipc
