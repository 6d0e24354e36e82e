#include "ipc/socket.hpp"

#include "base/error.hpp"
#include "ipc/abstract_socket.hpp"

#include <cerrno>

namespace cohort::ipc {
namespace {

/// Calls `bind` or `connect` on a new socket.
Descriptor open_socket(int type, SocketName name, int (*call)(int, const sockaddr*, socklen_t)) {
    Descriptor result = abstract_socket(type, call, fmt::format("cohort-{:x}", static_cast<std::uint64_t>(name)));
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

} // namespace cohort::ipc
