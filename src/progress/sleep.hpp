/// How a waiting thread sleeps in the kernel, and how other threads wake it.
///
/// All threads of a process sleep on its one doorbell. One of them also watches the event sources' descriptors.
#pragma once

#include "base/clock.hpp"

#include <atomic>
#include <cstdint>

namespace cohort {

namespace ipc {
class Doorbell;
}

/// Refers to something that can be called to ask whether a wait is over.
class Condition {
public:
    template <typename Test>
    Condition(const Test& test)
        : test_(&test), call_([](const void* erased) -> bool { return (*static_cast<const Test*>(erased))(); }) {}
    bool operator()() const { return call_(test_); }
    /// Where the test lies, which is in the frame of the function that waits.
    const void* address() const { return test_; }

private:
    const void* test_;
    bool (*call_)(const void*);
};

/// What waiting has to know about this process. The engine sets it as it starts.
struct WaitEnvironment {
    ipc::Doorbell* doorbell = nullptr;

    // These change as other jobs come and go, and are read without the lock. They order nothing.
    std::atomic<int> local_ranks = 1;
    std::atomic<bool> is_oversubscribed = false;
    std::atomic<double> processors_per_rank = 1;
};
inline constinit WaitEnvironment wait_environment;

inline int sleeping_threads = 0;
void wake_sleeping_threads();

/// Call this after a change that another thread may be waiting for.
inline void notify_threads() {
    if (sleeping_threads > 0) [[unlikely]]
        wake_sleeping_threads();
}

/// Before the last poll ahead of a sleep. False if an event is on its way that will not ring the doorbell.
bool arm_event_sources();
/// After the sleep. Does nothing while another thread sleeps.
void disarm_event_sources();

enum class SleepResult : std::uint8_t {
    slept,
    slept_with_event_coming, ///< Only briefly, since a sender was in the middle of a packet.
    work_found,              ///< By the last poll, so there was no sleep.
    wait_over,               ///< Likewise.
};

/// Polls once more, and then sleeps without the lock until there may be an event, or for `timeout`.
SleepResult sleep_unless(Condition over, Nanoseconds timeout);

} // namespace cohort
