/// File descriptors, threads and time, as mpirun's event loops use them.
#pragma once

#include "base/descriptor.hpp"
#include "base/error.hpp"
#include "base/resources.hpp"
#include "ipc/poller.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <climits>
#include <span>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace cohort::tools {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
inline constexpr Time never = Time::max();

/// Owns what a system call has just returned, or fails with "cannot <action>".
inline Descriptor opened(int number, std::string_view action) {
    if (number < 0)
        fail_system(action);
    return Descriptor(number);
}

/// A close-on-exec duplicate.
inline Descriptor duplicate(int descriptor) {
    return opened(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "duplicate a descriptor");
}

struct Channel {
    Descriptor reader;
    Descriptor writer;
};

inline Channel open_pipe() {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        fail_system("open a pipe");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Unlike a pipe's, a socket's read end can be shut down while a stray process holds the write end.
inline Channel open_socket_pair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
        fail_system("open a pair of sockets");
    return {Descriptor(ends[0]), Descriptor(ends[1])};
}

/// Blocks until `source` is readable and reads all that is buffered, so that no write is split. Empty at end of file.
inline std::string read_available(int source) {
    pollfd input{source, POLLIN, 0};
    while (poll(&input, 1, /*timeout=*/-1) < 0 && errno == EINTR) {
    }
    int waiting = 0;
    ioctl(source, FIONREAD, &waiting);
    std::string bytes(std::max(waiting, 1), '\0');
    bytes.resize(std::max<ssize_t>(read(source, bytes.data(), bytes.size()), 0));
    return bytes;
}

/// Starts a detached thread, for work that may block for ever.
template <typename Body>
void run_detached(std::string_view what, Body body) try {
    std::thread(std::move(body)).detach();
} catch (const std::system_error&) {
    fail_to_start(what);
}

/// An eventfd, with which one thread wakes another from poll.
class Notifier {
public:
    void notify() const { eventfd_write(counter_.get(), 1); }
    void clear() const {
        eventfd_t count = 0;
        eventfd_read(counter_.get(), &count);
    }
    int descriptor() const { return counter_.get(); }

private:
    Descriptor counter_ = opened(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an event descriptor");
};

/// Sleeps until one of the descriptors is ready or the deadline has passed.
inline void wait_for(std::span<pollfd> descriptors, Time deadline) {
    ipc::sleep_on(descriptors,
                  deadline == never ? forever : now() + (deadline - Clock::now()) / std::chrono::nanoseconds(1));
}

} // namespace cohort::tools
