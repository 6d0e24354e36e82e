#include "base/lock.hpp"

#include "base/clock.hpp"

#include <mutex>
#include <utility>

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort {
namespace {

// Adaptive: it is held for well under a microsecond, so a short spin beats a trip through the kernel.
pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
bool ever_taken = false;

/// A thread that releases the mutex and asks again at once nearly always beats one that has to wake up first. That is
/// fast, but could go on for ever. So a thread that has waited long holds the gate shut until it has had its turn.
std::mutex gate;
std::atomic<bool> gate_is_shut = false; ///< Orders nothing: it only saves a visit to the gate.

bool try_lock_for(Nanoseconds patience) {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    time = to_timespec(time.tv_sec * second + time.tv_nsec + patience);
    return pthread_mutex_timedlock(&mutex, &time) == 0;
}

void lock_without_starving() {
    if (gate_is_shut.load(std::memory_order_relaxed))
        const std::lock_guard passage(gate);
    if (pthread_mutex_trylock(&mutex) == 0 || try_lock_for(millisecond))
        return;
    const std::lock_guard shut(gate);
    gate_is_shut.store(true, std::memory_order_relaxed);
    pthread_mutex_lock(&mutex);
    gate_is_shut.store(false, std::memory_order_relaxed);
}

long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

bool can_fence_other_threads() {
    const long supported = membarrier(MEMBARRIER_CMD_QUERY);
    return supported > 0 && (supported & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

void fence_other_threads() {
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED);
}

/// How often this thread is holding or asking for the mutex: twice only in a signal handler.
thread_local int shared_entries = 0;
thread_local bool was_owner = false;

/// Returns whether this thread has interrupted itself, and so must not wait for the mutex.
bool enter_shared() {
    if (was_owner) // If it has interrupted a call that began under the bias, the mutex's holder waits for that call.
        Lock::release_as_owner();
    return ++shared_entries > 1;
}

} // namespace

void Lock::acquire_shared() {
    if (enter_shared())
        return;
    lock_without_starving();
    finish_acquiring(forever);
}

bool Lock::try_acquire_for(Nanoseconds patience) {
    if (try_acquire_as_owner() || enter_shared())
        return true;
    if (try_lock_for(patience))
        return finish_acquiring(now() + patience);
    --shared_entries;
    return false;
}

/// Called with the mutex held. Gives the bias to the first thread, and ends it for the second.
bool Lock::finish_acquiring(Nanoseconds deadline) {
    if (mutex_held_)
        return true;
    if (!std::exchange(ever_taken, true) && can_fence_other_threads()) {
        was_owner = true;
        owner_inside_.store(true, std::memory_order_relaxed);
        owner_.store(__builtin_thread_pointer(), std::memory_order_relaxed);
        release_shared();
        return true;
    }
    if (owner_.exchange(nullptr, std::memory_order_relaxed) != nullptr)
        fence_other_threads();
    while (owner_inside_.load(std::memory_order_acquire)) {
        if (now() > deadline) {
            release_shared();
            return false;
        }
        sched_yield();
    }
    mutex_held_ = true;
    return true;
}

void Lock::release_shared() {
    if (shared_entries == 1)
        pthread_mutex_unlock(&mutex);
    --shared_entries;
}

} // namespace cohort
