#include "transport/shm/doorbell.hpp"

#include <climits>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort::shm {

void Doorbell::wait(std::uint32_t rings, Nanoseconds timeout) {
    const timespec limit = to_timespec(timeout);
    syscall(SYS_futex, &rings_, FUTEX_WAIT, rings, timeout == forever ? nullptr : &limit);
}

void Doorbell::ring() {
    rings_.fetch_add(1, std::memory_order_release);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
}

} // namespace cohort::shm
