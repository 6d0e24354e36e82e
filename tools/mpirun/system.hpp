/// File descriptors and time, as mpirun's event loops use them.
#pragma once

#include "base/error.hpp"

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <climits>
#include <span>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace cohort::tools {

using Clock = std::chrono::steady_clock;
using Time = Clock::time_point;
inline constexpr Time never = Time::max();

class Descriptor {
public:
    Descriptor() = default;

    /// Owns what a system call has just returned, or fails with "cannot <action>".
    Descriptor(int number, std::string_view action) : number_(number) {
        if (number < 0)
            fail_system(action);
    }

    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor() {
        if (number_ >= 0)
            close(number_);
    }

    int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

private:
    int number_ = -1;
};

/// Lets one thread wake another from poll.
class Doorbell {
public:
    void ring() const { eventfd_write(counter_.number(), 1); }
    void silence() const {
        eventfd_t rings = 0;
        eventfd_read(counter_.number(), &rings);
    }
    int descriptor() const { return counter_.number(); }

private:
    Descriptor counter_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "create an event descriptor"};
};

/// Sleeps until one of the descriptors is ready or the deadline has passed.
inline void wait_for(std::span<pollfd> descriptors, Time deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    const int timeout = deadline == never ? -1 : static_cast<int>(std::clamp<std::int64_t>(left, 0, INT_MAX));
    if (poll(descriptors.data(), descriptors.size(), timeout) < 0 && errno != EINTR)
        fail_system("wait for the ranks");
}

} // namespace cohort::tools
