/// Unix sockets with abstract names, which are in no file system and vanish with their owners.
#pragma once

#include "base/descriptor.hpp"

#include <cerrno>
#include <cstddef>
#include <string_view>

#include <sys/socket.h>
#include <sys/un.h>

namespace cohort {

/// `type` is as for socket(2), and `attach` is `bind` or `connect`. None on failure, and errno then says why.
inline Descriptor abstract_socket(int type, int (*attach)(int, const sockaddr*, socklen_t), std::string_view name) {
    sockaddr_un address{AF_UNIX, {}};
    const std::size_t length = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
    Descriptor result(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    if (result && TEMP_FAILURE_RETRY(attach(result.get(), reinterpret_cast<const sockaddr*>(&address),
                                            offsetof(sockaddr_un, sun_path) + 1 + length)) != 0)
        return {};
    return result;
}

} // namespace cohort
