/// The library's one lock. It is a biased lock: it costs no atomic instruction while one thread makes the calls.
///
/// The owner of the bias only sets a flag on its way in. Any other thread takes a mutex and revokes the bias, with
/// membarrier(2). A thread that calls seldom only borrows the lock, and the bias returns to its owner on release. If
/// revocations follow each other closely, or after a few loans, all threads stay on the mutex, until one of them has
/// taken it many times in a row and gets the bias. So every program is thread safe, whatever level it asked for. The
/// progress thread may borrow it any number of times.
///
/// Everything in src/ runs under this lock unless it says otherwise. It is dropped while a thread waits and while
/// the program's callbacks run. Only a signal handler takes it twice: one that has interrupted a call gets in, since it
/// usually means to ask for its rank or to call MPI_Abort.
#pragma once

#include "base/clock.hpp"

#include <array>
#include <atomic>
#include <cstdint>

namespace cohort {

class Lock {
public:
    [[gnu::always_inline]] static void acquire() {
        if (!try_acquire_as_owner()) [[unlikely]]
            acquire_mutex();
    }

    /// For a thread that must go on even if the holder has crashed.
    static bool try_acquire_for(Nanoseconds timeout);

    /// For the progress thread. Fails if the lock is held. The bias always returns, and this counts as no handover.
    static bool try_borrow();

    [[gnu::always_inline]] static void release() {
        if (uses_mutex_) [[unlikely]]
            release_mutex();
        else
            release_as_owner();
    }

    /// Fails unless the lock is biased to this thread.
    [[gnu::always_inline]] static bool try_acquire_as_owner() {
        Bias& bias = *bias_.load(std::memory_order_relaxed);
        const void* self = __builtin_thread_pointer();
        if (bias.owner.load(std::memory_order_relaxed) != self) [[unlikely]]
            return false;
        bias.is_held.store(true, std::memory_order_relaxed);
        // A thread that revokes the bias supplies the real fence: either it sees the store above, or the load below
        // sees the revocation.
        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (bias.owner.load(std::memory_order_acquire) == self) [[likely]]
            return true;
        bias.is_held.store(false, std::memory_order_release);
        return false;
    }

    [[gnu::always_inline]] static void release_as_owner() {
        bias_.load(std::memory_order_relaxed)->is_held.store(false, std::memory_order_release);
    }

    /// Whether this thread holds it through the bias. On entry to the library, that shows a signal handler.
    [[gnu::always_inline]] static bool is_held_as_owner() {
        const Bias& bias = *bias_.load(std::memory_order_relaxed);
        return bias.is_held.load(std::memory_order_relaxed) &&
               bias.thread.load(std::memory_order_relaxed) == __builtin_thread_pointer();
    }

    // Only the holder may ask these.

    /// Whether other threads have been calling lately, so that the holder has had to take the mutex.
    static bool is_contended() { return uses_mutex_; }
    /// Whether a thread has asked for the lock since `try_borrow`.
    static bool is_wanted();
    /// How often the lock has passed from one thread to another.
    static std::int64_t handovers();

private:
    /// Each thread that ever gets the bias has its own. A former owner that was preempted on its way in may still write
    /// to `is_held`, and so must not share it with the next.
    struct Bias {
        std::atomic<const void*> owner;  ///< `thread`, or null while revoked. Publishes a borrower's work to the owner.
        std::atomic<bool> is_held;       ///< Publishes the owner's work to a thread that revokes the bias.
        std::atomic<const void*> thread; ///< Set once. Orders nothing.
    };

    static void acquire_mutex();
    static void release_mutex();
    static bool begin_acquiring();
    static bool finish_acquiring(Nanoseconds deadline);
    static bool try_revoke(Nanoseconds deadline);
    static void try_take_bias();

    static inline std::array<Bias, 64> biases_{};
    static inline std::atomic<Bias*> bias_ = biases_.data(); ///< The latest owner's. Only the holder changes it.
    static inline bool uses_mutex_ = false;                  ///< Likewise.
};

/// Holds the lock for a scope.
class Locked {
public:
    [[gnu::always_inline]] Locked() {
        if (!is_nested_) [[likely]]
            Lock::acquire();
    }
    [[gnu::always_inline]] ~Locked() {
        if (!is_nested_) [[likely]]
            Lock::release();
    }
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;

private:
    /// A signal handler must leave the lock with the call that it has interrupted.
    const bool is_nested_ = Lock::is_held_as_owner();
};

/// Drops the lock for a scope. Other threads may change any shared state meanwhile.
struct Unlocked {
    Unlocked() { Lock::release(); }
    ~Unlocked() { Lock::acquire(); }
    Unlocked(const Unlocked&) = delete;
    Unlocked& operator=(const Unlocked&) = delete;
};

} // namespace cohort
