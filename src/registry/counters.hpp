/// What this process has done so far. counters.cpp says what each field counts. Nothing on a fast path is counted:
/// for as long as a tool wants every message, the fast paths are closed (p2p/tracing.hpp).
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"

#include <array>
#include <atomic>

namespace cohort {

/// Tools see these numbers in events.
enum class MessageProtocol : std::uint8_t { eager, synchronous, rendezvous, speculative };
enum class TransportKind : std::uint8_t { shared_memory, network };

struct MessageCounters {
    Count messages = 0;
    Count bytes = 0;
};
/// By TransportKind, and then by MessageProtocol.
using TrafficCounters = std::array<std::array<MessageCounters, 4>, 2>;

/// Files are accessed without the lock. The atomics order nothing.
struct FileCounters {
    std::atomic<Count> operations = 0;
    std::atomic<Count> bytes = 0;
    std::atomic<Nanoseconds> time = 0;

    void add(Count moved, Nanoseconds start) {
        operations.fetch_add(1, std::memory_order_relaxed);
        bytes.fetch_add(moved, std::memory_order_relaxed);
        time.fetch_add(now() - start, std::memory_order_relaxed);
    }
};

struct Counters {
    Count connections = 0;
    Count foreign_processes = 0;
    Count queued_packets = 0;
    Count rendezvous_sends = 0;
    Count speculative_sends = 0;
    Count mispredicted_sends = 0;
    Count collectives_on_flags = 0;
    Count bytes_by_get = 0;
    Count bytes_by_put = 0;
    Count bytes_by_packets = 0;
    Count striped_receives = 0;
    Count rdma_operations = 0;
    Count window_operations_served = 0;
    Count unexpected_messages = 0;
    Count unexpected_bytes = 0;
    Count unexpected_queue_length = 0;
    Count posted_queue_length = 0; ///< As of the last `sample_counters`.
    Count throttled_senders = 0;
    Count yields = 0;
    Count sleeps = 0;
    Nanoseconds sleep_time = 0;
    Count progress_thread_wakeups = 0;
    Count two_phase_accesses = 0;
    FileCounters file_reads;
    FileCounters file_writes;

    // These advance only while `is_tracing`.
    TrafficCounters sent{};
    TrafficCounters received{};
    Nanoseconds wait_time = 0;
    Count collectives = 0;
};

inline constinit Counters counters;

/// Whether a tool wants every message, wait and collective. Only `set_tracing` (p2p/tracing.hpp) changes it.
inline constinit bool is_tracing = false;

} // namespace cohort
