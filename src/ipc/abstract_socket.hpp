/// Unix sockets with abstract names, which are in no file system and vanish with their owners.
#pragma once

#include "base/descriptor.hpp"

#include <cerrno>
#include <cstddef>
#include <string_view>

#include <sys/socket.h>
#include <sys/un.h>

namespace cohort {

struct AbstractAddress {
    explicit AbstractAddress(std::string_view name)
        : length(offsetof(sockaddr_un, sun_path) + 1 + name.copy(&address.sun_path[1], sizeof address.sun_path - 1)) {}
    const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&address); }

    sockaddr_un address{AF_UNIX, {}};
    socklen_t length;
};

/// `type` is as for socket(2), and `attach` is `bind` or `connect`. None on failure, and errno then says why.
inline Descriptor abstract_socket(int type, int (*attach)(int, const sockaddr*, socklen_t), std::string_view name) {
    const AbstractAddress address(name);
    Descriptor result(socket(AF_UNIX, type | SOCK_CLOEXEC, 0));
    if (result && TEMP_FAILURE_RETRY(attach(result.get(), address.get(), address.length)) != 0)
        return {};
    return result;
}

} // namespace cohort
