/// The library's one lock, which costs no atomic instruction while a single thread makes all the calls.
///
/// The lock starts out biased to the first thread that takes it, which then only marks itself as inside. The first
/// other thread to arrive ends the bias for good, and from then on everybody uses a mutex. So every program is
/// thread safe, whatever level it asked for, and a session that opens while another thread is inside MPI is no
/// special case.
///
/// Everything in src/ runs under this lock unless it says otherwise. It is dropped while a thread waits and while
/// the program's callbacks run. Only a signal handler takes it twice: one that has interrupted a call gets in, since it
/// usually means to call MPI_Abort.
#pragma once

#include "base/clock.hpp"

#include <atomic>

namespace cohort {

class Lock {
public:
    [[gnu::always_inline]] static void acquire() {
        if (!try_acquire_as_owner()) [[unlikely]]
            acquire_shared();
    }

    /// For a thread that must go on even if the holder has crashed.
    static bool try_acquire_for(Nanoseconds patience);

    [[gnu::always_inline]] static void release() {
        if (mutex_held_) [[unlikely]]
            release_shared();
        else
            release_as_owner();
    }

    /// Whether more than one thread has ever taken the lock.
    static bool is_shared() { return mutex_held_; }

    /// Fails unless the lock is biased to this thread.
    [[gnu::always_inline]] static bool try_acquire_as_owner() {
        const void* self = __builtin_thread_pointer();
        if (owner_.load(std::memory_order_relaxed) != self) [[unlikely]]
            return false;
        owner_inside_.store(true, std::memory_order_relaxed);
        // The thread that ends the bias supplies the real fence, with membarrier(2): either it sees the store above
        // or the load below sees that the bias is gone.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (owner_.load(std::memory_order_acquire) == self) [[likely]]
            return true;
        release_as_owner();
        return false;
    }

    [[gnu::always_inline]] static void release_as_owner() {
        owner_inside_.store(false, std::memory_order_release); // Publishes the owner's work to a second thread.
    }

private:
    static void acquire_shared();
    static void release_shared();
    static bool finish_acquiring(Nanoseconds deadline);

    static inline std::atomic<const void*> owner_ = nullptr;
    static inline std::atomic<bool> owner_inside_ = false;
    static inline bool mutex_held_ = false; ///< Turns true when the bias has ended, under the lock.
};

/// Holds the lock for a scope.
struct Locked {
    [[gnu::always_inline]] Locked() { Lock::acquire(); }
    [[gnu::always_inline]] ~Locked() { Lock::release(); }
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;
};

/// Drops the lock for a scope. Other threads may change any shared state meanwhile.
struct Unlocked {
    Unlocked() { Lock::release(); }
    ~Unlocked() { Lock::acquire(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
};

} // namespace cohort
