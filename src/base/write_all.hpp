/// Writing without stdio, which allocates and locks. Safe in a signal handler.
#pragma once

#include <cerrno>
#include <string_view>

#include <poll.h>
#include <unistd.h>

namespace cohort {

/// Returns 0, or the errno that stopped it.
inline int write_all(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        if (const ssize_t written = write(descriptor, bytes.data(), bytes.size()); written >= 0) {
            bytes.remove_prefix(written);
        } else if (errno == EAGAIN) { // Whoever shares the descriptor has made it non-blocking.
            pollfd room{descriptor, POLLOUT, 0};
            poll(&room, 1, /*timeout=*/-1);
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return 0;
}

} // namespace cohort
