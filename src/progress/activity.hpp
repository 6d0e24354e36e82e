/// What a process is doing about its communication. It lies in shared memory, so a peer on the host can tell whether
/// the process is away from MPI, and whether waking its progress thread would help.
///
/// Only the holder of the owner's lock writes to it. All of it is a hint, and orders nothing.
#pragma once

#include "base/bytes.hpp"

#include <atomic>
#include <cstdint>

namespace cohort {

/// A number with one writer, which so needs no atomic instruction.
class Gauge {
public:
    std::int64_t get() const { return value_.load(std::memory_order_relaxed); }
    void set(std::int64_t value) { value_.store(value, std::memory_order_relaxed); }
    void add(std::int64_t amount) { set(get() + amount); }

private:
    std::atomic<std::int64_t> value_ = 0;
};

/// Valid when zero-filled.
struct alignas(false_sharing_range) Activity {
    Gauge polls;           ///< Calls of `progress`.
    Gauge operations;      ///< The tracked ones (progress/operation.hpp).
    Gauge posted_receives; ///< Tracked or not.
    Gauge callbacks_due;   ///< Not 0 from the end of an operation until progress has run what follows it.
    /// What `polls` was when the progress thread last ran out of work, or 0 if an operation has been started or moved
    /// on since with no poll.
    Gauge polls_when_served;

    /// The scopes in which a thread stays to make progress (progress/wait.hpp). Peers read this far more often.
    alignas(cache_line) Gauge waiters;
};

/// Stands in until the engine has started.
inline constinit Activity unshared_activity;
inline constinit Activity* own_activity = &unshared_activity;

} // namespace cohort
