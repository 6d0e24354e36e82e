/// The thresholds at which the library changes protocol or algorithm, with their defaults. tunables.cpp says what each
/// means, and gives the range within which every value is correct.
#pragma once

#include "base/types.hpp"

namespace cohort {

struct Tunables {
    // Waiting.
    Count spin_polls = 1024;
    Count yield_microseconds = 5000;

    // The progress thread.
    Count progress_patience_microseconds = 20;
    Count progress_soon_microseconds = 500;
    Count progress_late_microseconds = 10'000;

    // Point-to-point messages.
    Count eager_limit = 32 * kibibyte;
    Count unexpected_share = 64 * kibibyte;
    Count match_list_length = 8;
    Count burst_unbundled = 16;
    Count burst_bundled = 64;
    Count speculation_streak = 2;

    // Transports.
    Count staged_limit = 256 * kibibyte;
    Count single_copy_bytes = 128 * kibibyte;
    Count single_copy_alone_bytes = mebibyte;
    Count streaming_copy_bytes = 8 * mebibyte;
    Count ofi_sends_in_flight = 64;
    Count ofi_posted_receives = 64;
    Count ofi_tcp_segment = 512 * kibibyte;
    Count ofi_coherent_atomics = 1;
    Count ofi_rails = 2;
    Count ofi_stripe_bytes = 512 * kibibyte;

    // Collectives.
    Count coll_short_bytes = 16 * kibibyte;
    Count coll_ring_bytes = 64 * kibibyte;
    Count coll_segment_bytes = 256 * kibibyte;
    Count coll_flags_calls = 16;
    Count alltoall_bruck_ranks = 16;
    Count alltoall_bruck_bytes = 256;
    Count alltoall_leader_bytes = kibibyte;
    Count alltoall_window = 64;
    Count bcast_scatter_ranks = 5;
    Count bcast_scatter_bytes = 256 * kibibyte;
    Count bcast_segment_bytes = 512 * kibibyte;
    Count gather_tree_ranks = 9;
    Count gather_tree_bytes = kibibyte;
    Count constructor_scalable_ranks = 16 * kibibyte;

    // Windows.
    Count rma_pending_operations = 256;
    Count rma_cached_segment = 128 * kibibyte;

    // Files.
    Count io_aggregators_per_host = 4;
    Count io_long_run_bytes = 128 * kibibyte;
    Count io_mapped_runs = 16;

    Count print_counters = 0;
};

/// The values in force. The engine takes them from the environment as it starts.
inline constinit Tunables tunables;

} // namespace cohort
