/// A delivery check: detects packets that are lost between two live processes, to a firewall or a connection reset.
///
/// A provider need not report either, and the peer's host still answers liveness probes. So a process that has long had
/// no acknowledgement asks the peer, over a TCP connection of its own, how much has arrived. The peer answers only
/// while it is inside MPI and its poll finds nothing. If its count then stays too low, the rest is not on its way.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"
#include "transport/ofi/tcp.hpp"

#include <functional>

namespace cohort::ofi {

/// Checks on one peer.
class DeliveryCheck {
public:
    /// The peer answers by sending it back with `received` filled in.
    struct Query {
        std::uint64_t key; ///< That of the peer.
        GlobalId sender;
        std::uint32_t received = 0;
    };

    DeliveryCheck(const IpAddress& address, std::uint16_t port, Query query, Nanoseconds timeout);

    /// Call this regularly. `is_in_doubt` says that the peer should receive more than `confirmed` packets and
    /// transfers. An answer may raise that count. Returns whether it has not risen for the whole timeout.
    bool finds_loss(Nanoseconds time, bool is_in_doubt, std::uint32_t& confirmed);

private:
    std::optional<std::uint32_t> try_get_answer(Nanoseconds time);
    void disconnect();

    /// The timeout is cut into this many intervals. The first passes without a query, and each later one has one.
    static constexpr int intervals = 8;
    static inline int open_connections_ = 0;

    IpAddress address_;
    std::uint16_t port_;
    Query query_;
    Nanoseconds interval_;
    std::optional<TcpConnection> connection_;
    bool has_asked_ = false;
    Nanoseconds interval_start_ = now();
    std::uint32_t last_confirmed_ = 0;
    int short_answers_ = 0;
};

/// Answers the peers' delivery checks. It has a socket of its own, since their queries would fill the accept queue of
/// the one for liveness probes while this process computes.
class DeliveryCheckServer {
public:
    DeliveryCheckServer(const IpAddress& address, std::uint64_t key) : listener_(address), key_(key) {}
    std::uint16_t port() const { return listener_.port(); }

    /// Call this regularly, but only after a poll that found nothing.
    void serve(const std::function<std::uint32_t(GlobalId)>& received_from);

private:
    TcpListener listener_;
    std::uint64_t key_;
    unsigned polls_ = 0;
};

} // namespace cohort::ofi
