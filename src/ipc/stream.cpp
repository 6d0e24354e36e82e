#include "ipc/stream.hpp"

#include <cstring>

#include <algorithm>
#include <climits>
#include <netinet/in.h>
#include <netinet/tcp.h>

namespace cohort::ipc {

void Stream::send(std::string_view frame) const {
    const std::uint32_t length = htonl(frame.size());
    const std::string bytes = std::string(reinterpret_cast<const char*>(&length), sizeof length).append(frame);
    for (std::string_view rest = bytes; !rest.empty();) {
        if (const ssize_t sent = ::send(socket_.get(), rest.data(), rest.size(), MSG_NOSIGNAL); sent >= 0) {
            rest.remove_prefix(sent);
        } else if (errno == EAGAIN) {
            pollfd room{socket_.get(), POLLOUT, 0};
            sleep_on({&room, 1}, forever);
        } else if (errno != EINTR) {
            return;
        }
    }
}

std::optional<std::string> Stream::receive(std::size_t limit) {
    std::uint32_t length = 0;
    if (!fill(sizeof length))
        return std::nullopt;
    std::memcpy(&length, received_.data(), sizeof length);
    has_ended_ |= ntohl(length) > limit;
    if (has_ended_ || !fill(sizeof length + ntohl(length)))
        return std::nullopt;
    return std::exchange(received_, {}).substr(sizeof length);
}

std::optional<std::string> Stream::await(Wait& wait, Nanoseconds deadline, std::size_t limit) {
    for (pollfd input{descriptor(), POLLIN, 0};; wait({&input, 1}, deadline))
        if (std::optional<std::string> frame = receive(limit); frame || has_ended_ || now() >= deadline)
            return frame;
}

void Stream::break_after_silence(Nanoseconds timeout, Nanoseconds interval) const {
    const auto seconds = static_cast<int>(std::clamp<Nanoseconds>(interval / second, 1, INT16_MAX));
    const auto milliseconds = static_cast<int>(std::min<Nanoseconds>(timeout / millisecond, INT_MAX));
    for (const int option : {TCP_KEEPIDLE, TCP_KEEPINTVL})
        setsockopt(descriptor(), IPPROTO_TCP, option, &seconds, sizeof seconds);
    setsockopt(descriptor(), IPPROTO_TCP, TCP_USER_TIMEOUT, &milliseconds, sizeof milliseconds);
}

bool Stream::fill(std::size_t size) {
    for (std::array<char, 4096> block{}; received_.size() < size;) {
        const ssize_t count =
            recv(socket_.get(), block.data(), std::min(block.size(), size - received_.size()), MSG_DONTWAIT);
        if (count <= 0) {
            is_broken_ |= count < 0 && errno != EAGAIN;
            has_ended_ |= count == 0 || is_broken_;
            return false;
        }
        received_.append(block.data(), count);
    }
    return true;
}

Descriptor tcp_socket(int family) {
    Descriptor result(socket(family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
    if (!result)
        return result;
    constexpr int on = 1;
    constexpr int buffer_bytes = 128 << 10;
    setsockopt(result.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    // Stateful firewalls drop idle connections, and most of these are idle for the whole job.
    constexpr int idle_seconds = 120;
    setsockopt(result.get(), SOL_SOCKET, SO_KEEPALIVE, &on, sizeof on);
    setsockopt(result.get(), IPPROTO_TCP, TCP_KEEPIDLE, &idle_seconds, sizeof idle_seconds);
    for (const int buffer : {SO_SNDBUF, SO_RCVBUF})
        setsockopt(result.get(), SOL_SOCKET, buffer, &buffer_bytes, sizeof buffer_bytes);
    return result;
}

} // namespace cohort::ipc
