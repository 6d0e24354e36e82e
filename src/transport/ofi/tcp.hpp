/// The plain TCP connections of liveness probes and delivery checks, which bypass libfabric. Nothing here blocks.
#pragma once

#include "base/descriptor.hpp"
#include "base/ip_address.hpp"

#include <optional>

namespace cohort::ofi {

/// A listening socket. The kernel completes connections to it by itself, and queues only those that have brought data.
class TcpListener {
public:
    explicit TcpListener(const IpAddress& address);
    std::uint16_t port() const { return port_; }

    /// No descriptor if none is queued, or if this process has none to spare.
    Descriptor accept() const;

private:
    Descriptor socket_;
    std::uint16_t port_ = 0;
};

/// A connection to a TcpListener. It is closed with a reset, so neither end keeps it in TIME_WAIT.
class TcpConnection {
public:
    enum class State : std::uint8_t {
        connecting,
        connected,
        refused, ///< By the other kernel: nobody listens there.
        failed,  ///< For any other reason, such as a missing route or a firewall's objection.
    };

    /// Nothing if this process has no descriptor to spare.
    static std::optional<TcpConnection> open(const IpAddress& address, std::uint16_t port);

    State state();
    int descriptor() const { return socket_.get(); }

private:
    explicit TcpConnection(Descriptor socket) : socket_(std::move(socket)) {}
    State state_after(int error) const;

    Descriptor socket_;
    State state_ = State::connecting;
};

/// Resets all of this process's TCP connections to that host, libfabric's too, and drops what they hold.
void reset_connections_to(const IpAddress& host);

} // namespace cohort::ofi
