#include "transport/ofi/udp_port.hpp"

#include "base/descriptor.hpp"

#include <cstring>
#include <fstream>

#include <sys/socket.h>
#include <unistd.h>

namespace cohort::ofi {
namespace {

bool is_reserved(int port) {
    std::ifstream list("/proc/sys/net/ipv4/ip_local_reserved_ports"); // As in "8080,9000-9010".
    for (int first = 0; list >> first; list.ignore()) {
        int last = first;
        if (list.peek() == '-')
            list.ignore() >> last;
        if (first <= port && port <= last)
            return true;
    }
    return false;
}

bool is_free(const sockaddr_storage& address) {
    const Descriptor trial(socket(address.ss_family, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    return trial && bind(trial.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) == 0;
}

} // namespace

void take_port_from_process_id(Offer& offer) {
    int lowest = 0, highest = 0;
    if (!offer.subnet || !(std::ifstream("/proc/sys/net/ipv4/ip_local_port_range") >> lowest >> highest))
        return;
    const int port = lowest + getpid() % (highest - lowest + 1);
    const sockaddr_storage address = offer.subnet->address.with_port(static_cast<std::uint16_t>(port));
    if (!is_reserved(port) && is_free(address))
        std::memcpy(offer.info->src_addr, &address, offer.info->src_addrlen);
}

} // namespace cohort::ofi
