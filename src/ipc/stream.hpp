/// Frames over a stream socket: each is a length in network byte order, and then that many bytes.
#pragma once

#include "ipc/poller.hpp"

#include <optional>
#include <string>
#include <string_view>

namespace cohort::ipc {

/// Leaves the socket's flags alone, so it may be one that the program owns.
class Stream {
public:
    static constexpr std::size_t usual_limit = 1 << 20;

    explicit Stream(Descriptor socket) : socket_(std::move(socket)) {}

    /// Blocks while the socket is full. Reports no error: a later `receive` finds the stream ended.
    void send(std::string_view frame) const;
    /// The next frame, if all of it has come. Reads no byte beyond it. One that passes `limit` ends the stream.
    std::optional<std::string> receive(std::size_t limit = usual_limit);
    /// The same, but waits until the frame has come, the stream has ended or the deadline has passed.
    std::optional<std::string> await(Wait& wait, Nanoseconds deadline, std::size_t limit = usual_limit);

    bool has_ended() const { return has_ended_; }
    /// Whether it ended with an error, such as a firewall's reset.
    bool is_broken() const { return is_broken_; }
    /// Has the kernel break it once the other host has not answered for `timeout`, asking every `interval`.
    void break_after_silence(Nanoseconds timeout, Nanoseconds interval) const;

    int descriptor() const { return socket_.get(); }
    Descriptor release() { return std::move(socket_); }

private:
    bool fill(std::size_t size);

    Descriptor socket_;
    std::string received_;
    bool has_ended_ = false;
    bool is_broken_ = false;
};

/// A nonblocking TCP socket with TCP_NODELAY, and small buffers so that a slow reader soon blocks the writer.
Descriptor tcp_socket(int family);

} // namespace cohort::ipc
