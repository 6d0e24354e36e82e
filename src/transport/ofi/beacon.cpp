#include "transport/ofi/beacon.hpp"

#include "base/error.hpp"

#include <algorithm>
#include <cerrno>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

namespace cohort::ofi {
namespace {

/// So that a process with thousands of silent peers does not run out of descriptors.
constexpr int most_open_probes = 32;

Descriptor tcp_socket(const sockaddr_storage& address) {
    return Descriptor(socket(address.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

} // namespace

Beacon::Beacon(const IpAddress& address) {
    sockaddr_storage storage = address.with_port(0);
    auto* name = reinterpret_cast<sockaddr*>(&storage);
    socklen_t length = sizeof storage;
    socket_ = tcp_socket(storage);
    // The kernel then queues no connection until it has data. A probe sends none, so the queue never fills.
    const int seconds = 600;
    if (!socket_ || setsockopt(socket_.get(), IPPROTO_TCP, TCP_DEFER_ACCEPT, &seconds, sizeof seconds) != 0 ||
        bind(socket_.get(), name, length) != 0 || listen(socket_.get(), SOMAXCONN) != 0 ||
        getsockname(socket_.get(), name, &length) != 0)
        fail_system(fmt::format("listen on {}", address.text()));
    port_ = ntohs(reinterpret_cast<const sockaddr_in*>(name)->sin_port); // In the same place for both versions.
}

Lookout::Lookout(const IpAddress& address, std::uint16_t port, Nanoseconds timeout)
    : address_(address), port_(port), gives_up_(timeout != 0), interval_(gives_up_ ? timeout / intervals : 10 * second),
      last_heard_(now()), last_answer_(last_heard_) {}

void Lookout::reassure(Nanoseconds time) {
    end_probe();
    last_heard_ = last_answer_ = time;
    unanswered_ = 0;
}

Lookout::Verdict Lookout::look(Nanoseconds time, bool urgent) {
    if (probe_start_ == 0) {
        const Nanoseconds haste = std::max(last_answer_ - last_heard_, 20 * millisecond); // Doubles each time.
        const Nanoseconds pause = urgent ? std::min({haste, interval_, second}) : interval_;
        return time - last_answer_ >= pause ? start_probe(time) : Verdict::none;
    }
    if (pollfd ready{probe_.get(), POLLOUT, 0}; probe_ && poll(&ready, 1, 0) == 1) {
        int error = 0;
        socklen_t length = sizeof error;
        getsockopt(probe_.get(), SOL_SOCKET, SO_ERROR, &error, &length);
        return judge(error, time);
    }
    if (time - probe_start_ < interval_)
        return Verdict::none;
    end_probe();
    return gives_up_ && ++unanswered_ >= intervals - 1 ? Verdict::unreachable : start_probe(time);
}

Lookout::Verdict Lookout::start_probe(Nanoseconds time) {
    const sockaddr_storage beacon = address_.with_port(port_);
    if (open_probes_ == most_open_probes || !(probe_ = tcp_socket(beacon)))
        return Verdict::none;
    ++open_probes_;
    probe_start_ = time;
    const linger reset_on_close{1, 0}; // Leaves no trace at either end.
    setsockopt(probe_.get(), SOL_SOCKET, SO_LINGER, &reset_on_close, sizeof reset_on_close);
    const int error = connect(probe_.get(), reinterpret_cast<const sockaddr*>(&beacon), sizeof beacon) == 0 ? 0 : errno;
    return error == EINPROGRESS ? Verdict::none : judge(error, time);
}

Lookout::Verdict Lookout::judge(int error, Nanoseconds time) {
    if (error != 0 && error != ECONNREFUSED) {
        probe_ = Descriptor(); // A route may come back, so this probe takes its full time like any unanswered one.
        return Verdict::none;
    }
    end_probe();
    last_answer_ = time;
    unanswered_ = 0;
    return error == 0 ? Verdict::alive : Verdict::exited;
}

void Lookout::end_probe() {
    if (std::exchange(probe_start_, 0) != 0)
        --open_probes_;
    probe_ = Descriptor();
}

} // namespace cohort::ofi
