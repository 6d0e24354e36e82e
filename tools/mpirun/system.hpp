/// File descriptors and time, as mpirun's event loops use them.
#pragma once

#include "base/descriptor.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <span>

#include <poll.h>
#include <sys/eventfd.h>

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

/// Lets one thread wake another from poll.
class Doorbell {
public:
    void ring() const { eventfd_write(counter_.get(), 1); }
    void silence() const {
        eventfd_t rings = 0;
        eventfd_read(counter_.get(), &rings);
    }
    int descriptor() const { return counter_.get(); }

private:
    Descriptor counter_ = opened(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an event descriptor");
};

/// Sleeps until one of the descriptors is ready or the deadline has passed.
inline void wait_for(std::span<pollfd> descriptors, Time deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const int timeout = deadline == never ? -1 : static_cast<int>(std::clamp<std::int64_t>(left, 0, INT_MAX));
    if (poll(descriptors.data(), descriptors.size(), timeout) < 0 && errno != EINTR)
        fail_system("wait for the ranks");
}

} // namespace cohort::tools
