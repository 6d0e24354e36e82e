#include "ipc/doorbell.hpp"

#include <climits>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort::ipc {

void Doorbell::wait(std::uint32_t rings, Nanoseconds timeout) {
    const timespec limit = to_timespec(timeout);
    syscall(SYS_futex, &rings_, FUTEX_WAIT, rings, timeout == forever ? nullptr : &limit);
}

void Doorbell::watch(std::uint32_t rings, Nanoseconds timeout, PollSet& descriptors) {
    descriptors.add(watcher_.descriptor());
    watcher_.arm();
    if (rings_.load() == rings)
        descriptors.sleep(timeout);
    watcher_.disarm();
    if (descriptors.events_of(watcher_.descriptor()) != 0)
        watcher_.acknowledge();
}

void Doorbell::ring() {
    rings_.fetch_add(1);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
    watcher_.wake();
    if (is_forwarded.load())
        progress_thread.wake();
}

void Doorbell::alert() {
    is_alerted = true;
    ring();
    progress_thread.wake();
}

} // namespace cohort::ipc
