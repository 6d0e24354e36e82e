/// Ports, at which the leaders of two groups meet. A port is a TCP listener of the process that has opened it, so no
/// server is needed.
///
/// The port chooses a client by sending its identification (dynamic/socket_bridge.hpp), and the client commits itself
/// by answering. Until then the client may give up, and the port goes on to the next.
#pragma once

#include "dynamic/socket_bridge.hpp"
#include "ipc/listener.hpp"
#include "objects/info.hpp"

#include <deque>

namespace cohort {

class Port {
public:
    /// The errors of its bridges are of `error_class`.
    Port(ipc::Listener::Reach reach, int error_class);

    /// The bridge to the next client. Null at the deadline, once it is closed, once `other` is readable, or once
    /// `gives_up` holds.
    std::unique_ptr<SocketBridge> accept(Nanoseconds deadline, int other = -1,
                                         const std::function<bool()>& gives_up = {});
    void close();
    bool is_closed() const { return is_closed_; }

    std::string name() const;

private:
    void take_clients();

    ipc::Listener listener_;
    const int error_class_;
    std::deque<ipc::Stream> clients_; ///< Oldest first.
    bool is_closed_ = false;
};

/// Returns its name.
std::string open_port();
void close_port(std::string_view name);
void close_all_ports();

/// The info key "timeout", or else `usual`, where 0 is no limit.
Nanoseconds timeout_from(const Info* info, Nanoseconds usual);
inline Nanoseconds deadline_after(Nanoseconds timeout) {
    return timeout == 0 ? forever : now() + timeout;
}

/// The port must be one of this process's. A fault of `comm`, whose root this is, ends the wait.
std::unique_ptr<Bridge> accept_at_port(std::string_view name, Nanoseconds timeout, const Communicator& comm);
std::unique_ptr<Bridge> connect_to_port(std::string_view name, Nanoseconds timeout);

} // namespace cohort
