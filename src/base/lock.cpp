#include "base/lock.hpp"

#include "base/clock.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include <linux/membarrier.h>
#include <pthread.h>
#include <sched.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort {
namespace {

// A revocation costs some microseconds, and an uncontended mutex some tens of nanoseconds. These limits keep
// revocations to a small part of any program's time.
constexpr Nanoseconds least_time_between_loans = millisecond;
constexpr int most_loans_for_one_bias = 4; // Its owner may have stopped calling.
constexpr int acquisitions_for_bias = 1024;

// Adaptive: it is held for well under a microsecond, so a short spin beats a trip through the kernel.
pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

// Guarded by the mutex.
const void* last_holder = nullptr;
int acquisitions_in_a_row = 0;
std::int64_t handover_count = 0;
Nanoseconds last_revocation = 0;
int loans_of_this_bias = 0;
const void* lender = nullptr; ///< The thread that gets the bias back when the mutex is released.

/// A thread that releases the mutex and asks again at once nearly always beats one that has to wake up first. That is
/// fast, but could go on for ever. So a thread that has waited long blocks newcomers at this turnstile.
std::mutex turnstile;
std::atomic<bool> turnstile_is_locked = false; ///< Orders nothing: it only saves locking the turnstile.

std::atomic<bool> has_been_refused = false; ///< Tells a borrower that a thread waits for the mutex. Orders nothing.

/// How often this thread is holding or asking for the mutex: twice only in a signal handler.
thread_local int mutex_depth = 0;

bool try_lock_for(Nanoseconds timeout) {
    has_been_refused.store(true, std::memory_order_relaxed);
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    time = to_timespec(time.tv_sec * second + time.tv_nsec + timeout);
    return pthread_mutex_timedlock(&mutex, &time) == 0;
}

void lock_without_starving() {
    if (turnstile_is_locked.load(std::memory_order_relaxed))
        const std::lock_guard passing(turnstile);
    if (pthread_mutex_trylock(&mutex) == 0 || try_lock_for(millisecond))
        return;
    const std::lock_guard blocking(turnstile);
    turnstile_is_locked.store(true, std::memory_order_relaxed);
    pthread_mutex_lock(&mutex);
    turnstile_is_locked.store(false, std::memory_order_relaxed);
}

void unlock() {
    pthread_mutex_unlock(&mutex);
    --mutex_depth;
}

long membarrier(int command) {
    return syscall(SYS_membarrier, command, 0, 0);
}

bool can_fence_other_threads() {
    const long supported = membarrier(MEMBARRIER_CMD_QUERY);
    return supported > 0 && (supported & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

/// Takes milliseconds once the process has a second thread, and is then left until a fence is needed.
void register_for_fences() {
    static std::atomic<bool> has_registered = false; // Orders nothing: registering twice does no harm.
    if (has_registered.load(std::memory_order_relaxed))
        return;
    membarrier(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED);
    has_registered.store(true, std::memory_order_relaxed);
}

/// Returns false if the bias should be given up, since the system has stopped allowing this.
bool fence_other_threads() {
    register_for_fences();
    if (membarrier(MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0)
        return true;
    // The program has installed a filter since it got the bias. No processor holds a store back for this long.
    for (const Nanoseconds start = now(); now() - start < millisecond;)
        sched_yield();
    return false;
}

void note_holder(const void* thread) {
    if (const void* previous = std::exchange(last_holder, thread); previous != thread) {
        handover_count += previous ? 1 : 0;
        acquisitions_in_a_row = previous ? 0 : acquisitions_for_bias; // The very first thread gets the bias at once.
    }
}

} // namespace

std::int64_t Lock::handovers() {
    return handover_count;
}

bool Lock::is_wanted() {
    return has_been_refused.load(std::memory_order_relaxed) || turnstile_is_locked.load(std::memory_order_relaxed);
}

bool Lock::try_borrow() {
    register_for_fences(); // Not while the program waits for the mutex.
    has_been_refused.store(false, std::memory_order_relaxed);
    if (pthread_mutex_trylock(&mutex) != 0)
        return false;
    ++mutex_depth;
    if (uses_mutex_)
        return true;
    Bias& bias = *bias_.load(std::memory_order_relaxed);
    if (const void* owner = bias.owner.load(std::memory_order_relaxed);
        owner && !bias.is_held.load(std::memory_order_relaxed)) {
        bias.owner.store(nullptr, std::memory_order_relaxed);
        const bool keeps_bias = fence_other_threads();
        if (!bias.is_held.load(std::memory_order_acquire)) {
            uses_mutex_ = true;
            lender = keeps_bias ? owner : nullptr;
            return true;
        }
        bias.owner.store(owner, std::memory_order_release);
    }
    unlock();
    return false;
}

void Lock::acquire_mutex() {
    if (!begin_acquiring())
        return;
    lock_without_starving();
    finish_acquiring(forever);
}

bool Lock::try_acquire_for(Nanoseconds timeout) {
    if (try_acquire_as_owner() || !begin_acquiring())
        return true;
    if (try_lock_for(timeout))
        return finish_acquiring(now() + timeout);
    --mutex_depth;
    return false;
}

/// False in a signal handler that has interrupted this thread's own use of the mutex, and so must not wait for it.
bool Lock::begin_acquiring() {
    // A handler may also have interrupted a call that began under the bias, which the mutex's holder now waits for.
    Bias& bias = *bias_.load(std::memory_order_relaxed);
    if (bias.thread.load(std::memory_order_relaxed) == __builtin_thread_pointer())
        bias.is_held.store(false, std::memory_order_release);
    return ++mutex_depth == 1;
}

/// Called with the mutex held.
bool Lock::finish_acquiring(Nanoseconds deadline) {
    if (try_acquire_as_owner()) { // A borrower has returned the bias meanwhile.
        unlock();
        return true;
    }
    if (!try_revoke(deadline)) {
        unlock();
        return false;
    }
    note_holder(__builtin_thread_pointer());
    if (++acquisitions_in_a_row > acquisitions_for_bias)
        try_take_bias();
    return true;
}

/// Makes sure that no thread holds the lock through the bias, or will until the mutex is released.
bool Lock::try_revoke(Nanoseconds deadline) {
    Bias& bias = *bias_.load(std::memory_order_relaxed);
    const void* owner = bias.owner.load(std::memory_order_relaxed);
    if (!owner && uses_mutex_)
        return true;
    bias.owner.store(nullptr, std::memory_order_relaxed);
    const bool may_lend = owner && fence_other_threads();
    while (bias.is_held.load(std::memory_order_acquire)) {
        if (now() > deadline)
            return false;
        sched_yield();
    }
    uses_mutex_ = true;
    if (const Nanoseconds time = now(); may_lend &&
                                        time - std::exchange(last_revocation, time) > least_time_between_loans &&
                                        ++loans_of_this_bias <= most_loans_for_one_bias)
        lender = owner;
    return true;
}

void Lock::try_take_bias() {
    acquisitions_in_a_row = 0;
    const void* self = __builtin_thread_pointer();
    auto* bias = std::ranges::find_if(biases_, [&](const Bias& each) { return each.thread == self || !each.thread; });
    if (bias == biases_.end() || !can_fence_other_threads())
        return;
    if (__libc_single_threaded)
        register_for_fences();
    loans_of_this_bias = 0;
    bias->thread = self;
    bias->is_held = true;
    bias->owner = self;
    bias_ = bias;
    uses_mutex_ = false;
    unlock();
}

void Lock::release_mutex() {
    if (mutex_depth != 1) {
        --mutex_depth;
        return;
    }
    if (const void* owner = std::exchange(lender, nullptr)) {
        note_holder(owner);
        uses_mutex_ = false;
        bias_.load(std::memory_order_relaxed)->owner.store(owner, std::memory_order_release);
    }
    unlock();
}

} // namespace cohort
