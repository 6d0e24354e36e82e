#include "ipc/socket.hpp"

#include "base/error.hpp"
#include "ipc/abstract_socket.hpp"

#include <cerrno>

namespace cohort::ipc {
namespace {

std::string text_of(SocketName name) {
    return fmt::format("cohort-{:x}", static_cast<std::uint64_t>(name));
}

/// Calls `bind` or `connect` on a new socket.
Descriptor open_socket(int type, SocketName name, int (*call)(int, const sockaddr*, socklen_t)) {
    Descriptor result = abstract_socket(type, call, text_of(name));
    if (!result && errno != ECONNREFUSED)
        fail_system("open a Unix socket");
    return result;
}

} // namespace

Descriptor bind_socket(int type, SocketName name) {
    return open_socket(type, name, bind);
}

Descriptor connect_socket(int type, SocketName name) {
    return open_socket(type, name, connect);
}

bool send_datagram(int socket, SocketName to) {
    const AbstractAddress address(text_of(to));
    return sendto(socket, "", 0, MSG_DONTWAIT | MSG_NOSIGNAL, address.get(), address.length) == 0 ||
           errno == ECONNREFUSED;
}

} // namespace cohort::ipc
