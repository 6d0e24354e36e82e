#include "transport/ofi/backlog.hpp"

#include "base/resources.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace cohort::ofi {
namespace {

bool listens_for(int descriptor, const Contact& contact) {
    int listens = 0;
    socklen_t length = sizeof listens;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &length) != 0 || listens == 0)
        return false;
    sockaddr_storage address{};
    length = sizeof address;
    return getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &length) == 0 &&
           length <= contact.name.size() && std::memcmp(&address, contact.name.data(), length) == 0;
}

/// A provider does not tell which socket is its own, but its name is that socket's address.
bool has_caller(const Contact& contact) {
    for (int descriptor = getdtablesize() - 1; descriptor >= 0; --descriptor)
        if (pollfd caller{descriptor, POLLIN, 0}; listens_for(descriptor, contact) && poll(&caller, 1, 0) == 1)
            return true;
    return false;
}

} // namespace

void Backlog::watch(Nanoseconds time, std::span<const Contact> own) {
    if (time < next_look_)
        return;
    next_look_ = time + second;
    const bool is_stuck = !has_descriptors(1) && std::ranges::any_of(own, has_caller);
    if (std::exchange(was_stuck_, is_stuck) && is_stuck)
        require_descriptors("accept a connection from another rank", 1);
}

} // namespace cohort::ofi
