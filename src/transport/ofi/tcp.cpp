#include "transport/ofi/tcp.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <climits>
#include <filesystem>

#include <cerrno>

#include <linux/tcp.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>

namespace cohort::ofi {
namespace {

Descriptor tcp_socket(const sockaddr_storage& address) {
    return Descriptor(socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

/// A firewall's ICMP message gives the same error as a kernel's refusal, but only the latter is a TCP segment.
bool has_had_no_segment(int socket) {
    tcp_info counts{};
    socklen_t length = sizeof counts;
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, &counts, &length);
    return counts.tcpi_segs_in == 0 && counts.tcpi_segs_out != 0; // Not every sandbox counts them.
}

} // namespace

TcpListener::TcpListener(const IpAddress& address) {
    sockaddr_storage storage = address.with_port(0);
    auto* name = reinterpret_cast<sockaddr*>(&storage);
    socklen_t length = sizeof storage;
    socket_ = tcp_socket(storage);
    const int seconds = 600;
    if (!socket_ || setsockopt(socket_.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds) != 0 ||
        bind(socket_.get(), name, length) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
        getsockname(socket_.get(), name, &length) != 0)
        fail_system(fmt::format("listen on {}", address.text()));
    port_ = ntohs(reinterpret_cast<const sockaddr_in*>(name)->sin_port); // In the same place for IPv6.
}

Descriptor TcpListener::accept() const {
    // Even an accept that finds nothing holds a descriptor for a moment, which another thread could miss.
    if (pollfd queued{socket_.get(), POLLIN, 0}; poll(&queued, 1, 0) != 1)
        return {};
    return Descriptor(accept4(socket_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
}

std::optional<TcpConnection> TcpConnection::open(const IpAddress& address, std::uint16_t port) {
    const sockaddr_storage listener = address.with_port(port);
    TcpConnection connection(tcp_socket(listener));
    if (!connection.socket_)
        return std::nullopt;
    const linger reset_on_close{1, 0};
    setsockopt(connection.descriptor(), SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close);
    if (connect(connection.descriptor(), reinterpret_cast<const sockaddr*>(&listener), sizeof listener) != 0 &&
        errno != EINPROGRESS)
        connection.state_ = connection.state_after(errno);
    return connection;
}

TcpConnection::State TcpConnection::state() {
    if (pollfd ready{descriptor(), POLLOUT, 0}; state_ == State::connecting && poll(&ready, 1, 0) == 1) {
        int error = 0;
        socklen_t length = sizeof error;
        getsockopt(descriptor(), SOL_SOCKET, SO_ERROR, &error, &length);
        state_ = state_after(error);
    }
    return state_;
}

TcpConnection::State TcpConnection::state_after(int error) const {
    if (error == 0)
        return State::connected;
    return error == ECONNREFUSED && !has_had_no_segment(descriptor()) ? State::refused : State::failed;
}

void reset_connections_to(const IpAddress& host) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored)) {
        const int socket = number_between(entry.path().filename().string(), 0, INT_MAX).value_or(-1);
        sockaddr_storage peer{};
        socklen_t size = sizeof peer;
        int protocol = 0;
        socklen_t length = sizeof protocol;
        const sockaddr nowhere{.sa_family = AF_UNSPEC, .sa_data{}};
        if (getsockopt(socket, SOL_SOCKET, SO_PROTOCOL, &protocol, &length) == 0 && protocol == IPPROTO_TCP &&
            getpeername(socket, reinterpret_cast<sockaddr*>(&peer), &size) == 0 &&
            IpAddress::of(reinterpret_cast<const sockaddr*>(&peer)) == host)
            static_cast<void>(connect(socket, &nowhere, sizeof nowhere));
    }
}

} // namespace cohort::ofi
