#include "transport/ofi/accept_queue.hpp"

#include "base/resources.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace cohort::ofi {
namespace {

bool listens_for(int descriptor, const EndpointAddress& endpoint) {
    int listens = 0;
    socklen_t length = sizeof listens;
    if (getsockopt(descriptor, SOL_SOCKET, SO_ACCEPTCONN, &listens, &length) != 0 || listens == 0)
        return false;
    sockaddr_storage address{};
    length = sizeof address;
    return getsockname(descriptor, reinterpret_cast<sockaddr*>(&address), &length) == 0 &&
           length <= endpoint.name.size() && std::memcmp(&address, endpoint.name.data(), length) == 0;
}

/// A provider does not tell which socket is its own, but its name is that socket's address.
bool has_queued_connection(const EndpointAddress& address) {
    for (int descriptor = getdtablesize() - 1; descriptor >= 0; --descriptor)
        if (pollfd queued{descriptor, POLLIN, 0}; listens_for(descriptor, address) && poll(&queued, 1, 0) == 1)
            return true;
    return false;
}

} // namespace

void AcceptQueueMonitor::check(Nanoseconds time, std::span<const EndpointAddress> own) {
    if (time < next_check_)
        return;
    next_check_ = time + second;
    const bool is_stuck = !has_descriptors(1) && std::ranges::any_of(own, has_queued_connection);
    if (std::exchange(was_stuck_, is_stuck) && is_stuck)
        require_descriptors("accept a connection from another rank", 1);
}

} // namespace cohort::ofi
