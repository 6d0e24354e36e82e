/// The plain TCP connections with which processes check on each other, beside libfabric. Nothing here blocks.
#pragma once

#include "base/descriptor.hpp"
#include "base/ip_address.hpp"

#include <optional>

namespace cohort::ofi {

/// Its kernel completes connections by itself, and queues only those that have brought data.
class Listener {
public:
    explicit Listener(const IpAddress& address);
    std::uint16_t port() const { return port_; }

    /// No descriptor if none is queued, or if this process has none to spare.
    Descriptor accept() const;

private:
    Descriptor socket_;
    std::uint16_t port_ = 0;
};

/// A connection to a Listener. It leaves no trace at either end.
class Call {
public:
    enum class State : std::uint8_t {
        ringing,
        connected,
        refused, ///< By the other kernel: nobody listens there.
        failed,  ///< For any other reason, such as a missing route or a firewall's objection.
    };

    /// Nothing if this process has no descriptor to spare.
    static std::optional<Call> place(const IpAddress& address, std::uint16_t port);

    State state();
    int descriptor() const { return socket_.get(); }

private:
    explicit Call(Descriptor socket) : socket_(std::move(socket)) {}
    State state_after(int error) const;

    Descriptor socket_;
    State state_ = State::ringing;
};

} // namespace cohort::ofi
