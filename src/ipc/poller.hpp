/// Waiting for input on descriptors.
#pragma once

#include "base/clock.hpp"
#include "base/descriptor.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <span>
#include <vector>

#include <poll.h>
#include <sys/epoll.h>

namespace cohort::ipc {

/// Returns once one of the descriptors is ready, or at the deadline, or earlier. A rank makes progress meanwhile.
using Wait = void(std::span<pollfd> descriptors, Nanoseconds deadline);

/// The Wait of a process that has nothing else to do.
inline void sleep_on(std::span<pollfd> descriptors, Nanoseconds deadline) {
    const timespec left = to_timespec(std::max<Nanoseconds>(deadline - now(), 0));
    if (ppoll(descriptors.data(), descriptors.size(), deadline == forever ? nullptr : &left, nullptr) < 0 &&
        errno != EINTR)
        fail_system("wait for another process");
}

/// An epoll set: watches many descriptors for input, at no cost for the idle ones.
class Poller {
public:
    Poller() {
        if (!set_)
            fail_system("create an epoll descriptor");
    }

    void add(int descriptor) const {
        epoll_event event{EPOLLIN, {.fd = descriptor}};
        if (epoll_ctl(set_.get(), EPOLL_CTL_ADD, descriptor, &event) != 0)
            fail_system("watch a descriptor");
    }
    void remove(int descriptor) const { epoll_ctl(set_.get(), EPOLL_CTL_DEL, descriptor, nullptr); }

    /// Up to 256 of the descriptors that are readable now.
    std::vector<int> ready() const {
        std::array<epoll_event, 256> events{};
        std::vector<int> descriptors(std::max(epoll_wait(set_.get(), events.data(), events.size(), 0), 0));
        for (std::size_t index = 0; index < descriptors.size(); ++index)
            descriptors[index] = events[index].data.fd;
        return descriptors;
    }

    /// Readable while any descriptor in the set is.
    int descriptor() const { return set_.get(); }

private:
    Descriptor set_{epoll_create1(EPOLL_CLOEXEC)};
};

} // namespace cohort::ipc
