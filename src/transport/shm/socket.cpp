#include "transport/shm/socket.hpp"

#include "base/error.hpp"

#include <cerrno>
#include <cstddef>

#include <sys/socket.h>
#include <sys/un.h>

namespace cohort::shm {
namespace {

/// Calls `bind` or `connect` on a new socket.
Descriptor open_socket(int type, SocketName name, int (*call)(int, const sockaddr*, socklen_t)) {
    sockaddr_un address{.sun_family = AF_UNIX, .sun_path = {}};
    const std::string text = fmt::format("cohort-{:x}", static_cast<std::uint64_t>(name));
    const socklen_t length = offsetof(sockaddr_un, sun_path) + 1 + text.copy(address.sun_path + 1, text.size());
    Descriptor result(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    if (result && TEMP_FAILURE_RETRY(call(result.get(), reinterpret_cast<const sockaddr*>(&address), length)) == 0)
        return result;
    if (errno != ECONNREFUSED)
        fail_system("open a Unix socket");
    return {};
}

} // namespace

Descriptor bind_socket(int type, SocketName name) {
    return open_socket(type, name, bind);
}

Descriptor connect_socket(int type, SocketName name) {
    return open_socket(type, name, connect);
}

} // namespace cohort::shm
