#include "registry/tunables.hpp"

#include "registry/settings.hpp"
#include "registry/tables.hpp"

#include <fmt/core.h>

namespace cohort {
namespace {

constexpr Count gibibyte = 1024 * mebibyte;

std::string amount_text(Count amount) {
    for (const auto& [unit, letter] : {std::pair{gibibyte, 'G'}, {mebibyte, 'M'}, {kibibyte, 'K'}})
        if (amount >= unit && amount % unit == 0)
            return fmt::format("{}{}", amount / unit, letter);
    return std::to_string(amount);
}

Variable tunable(std::string_view name, Category category, Variable::Change change, Count Tunables::* field,
                 Count least, Count most, std::string_view meaning) {
    const auto parse = [=](std::string_view text, Settings& settings) {
        const Count amount = settings.tunables.*field = parse_amount(text).value_or(-1);
        return least <= amount && amount <= most;
    };
    return {.kind = Variable::Kind::tunable,
            .name = name,
            .meaning = meaning,
            .category = category,
            .default_value = amount_text(Tunables().*field),
            .allowed = fmt::format("{} to {}", amount_text(least), amount_text(most)),
            .parse = parse,
            .number_in = [field](const Settings& settings) { return settings.tunables.*field; },
            .change = change,
            .tunable = field};
}

} // namespace

std::vector<Variable> describe_tunables() {
    using enum Category;
    using enum Variable::Change;
    return {
        tunable("COHORT_TUNE_SPIN_POLLS", progress, at_any_time, &Tunables::spin_polls, 0, 16 * kibibyte,
                "How often a waiting thread polls before it starts to yield, unless the host is oversubscribed."),
        tunable("COHORT_TUNE_YIELD_MICROSECONDS", progress, at_any_time, &Tunables::yield_microseconds, 0, 100'000,
                "How long a waiting thread yields before it sleeps."),
        tunable("COHORT_TUNE_PROGRESS_PATIENCE_MICROSECONDS", progress, before_start,
                &Tunables::progress_patience_microseconds, 1, 100'000,
                "How long a rank waits for one on its host that is outside MPI, before it wakes that one's progress "
                "thread."),
        tunable("COHORT_TUNE_PROGRESS_SOON_MICROSECONDS", progress, before_start, &Tunables::progress_soon_microseconds,
                50, 1'000'000,
                "After how long the progress thread takes on work that no peer can wake it for, as over the network."),
        tunable("COHORT_TUNE_PROGRESS_LATE_MICROSECONDS", progress, before_start, &Tunables::progress_late_microseconds,
                50, 1'000'000,
                "The same for all other work, times the ranks that share a processor, up to 8. On an oversubscribed "
                "host it replaces both of the above."),
        tunable("COHORT_TUNE_EAGER_LIMIT", messages, at_any_time, &Tunables::eager_limit, 4 * kibibyte, 32 * kibibyte,
                "The longest message that is sent eagerly. A longer one goes by rendezvous."),
        tunable("COHORT_TUNE_UNEXPECTED_SHARE", messages, at_any_time, &Tunables::unexpected_share, 0, gibibyte,
                "The bytes of unexpected messages that each sender may leave at a rank, whatever "
                "COHORT_UNEXPECTED_LIMIT says."),
        tunable("COHORT_TUNE_MATCH_LIST_LENGTH", messages, at_any_time, &Tunables::match_list_length, 0, gibibyte,
                "How far a posted or unexpected queue is searched before it is turned into a hash table."),
        tunable("COHORT_TUNE_BURST_UNBUNDLED", messages, at_any_time, &Tunables::burst_unbundled, 0, mebibyte,
                "How many short nonblocking sends in a row go over the network one by one. Later ones are bundled."),
        tunable("COHORT_TUNE_BURST_BUNDLED", messages, at_any_time, &Tunables::burst_bundled, 1, kibibyte,
                "How many of those later sends are held back at most."),
        tunable("COHORT_TUNE_SPECULATION_STREAK", messages, at_any_time, &Tunables::speculation_streak, 1, gibibyte,
                "After how many rendezvous in a row that found their receive posted a long message goes over TCP "
                "without one."),
        tunable("COHORT_TUNE_STAGED_LIMIT", transports, at_any_time, &Tunables::staged_limit, 0, 2 * mebibyte,
                "The longest message on one host that its sender copies to shared memory without waiting for the "
                "receiver."),
        tunable("COHORT_TUNE_SINGLE_COPY_BYTES", transports, at_any_time, &Tunables::single_copy_bytes, 0, gibibyte,
                "A longer message on one host is read with process_vm_readv if no copy buffer is free."),
        tunable("COHORT_TUNE_SINGLE_COPY_ALONE_BYTES", transports, at_any_time, &Tunables::single_copy_alone_bytes, 0,
                gibibyte,
                "A longer one is written by its sender if its receiver computes. On an oversubscribed host, only a "
                "longer one is read by its receiver if its sender computes."),
        tunable("COHORT_TUNE_STREAMING_COPY_BYTES", transports, at_any_time, &Tunables::streaming_copy_bytes, 0,
                gibibyte, "A message of at least this size leaves a copy buffer with non-temporal stores."),
        tunable("COHORT_TUNE_OFI_SENDS_IN_FLIGHT", transports, before_start, &Tunables::ofi_sends_in_flight, 1,
                kibibyte, "How many sends to one peer may be pending in libfabric."),
        tunable("COHORT_TUNE_OFI_POSTED_RECEIVES", transports, before_start, &Tunables::ofi_posted_receives, 8,
                kibibyte, "How many buffers, each for one packet, a libfabric endpoint keeps posted."),
        tunable("COHORT_TUNE_OFI_TCP_SEGMENT", transports, before_start, &Tunables::ofi_tcp_segment, 64 * kibibyte,
                gibibyte, "The most of a long message that is given to a TCP provider at once."),
        tunable("COHORT_TUNE_OFI_COHERENT_ATOMICS", transports, before_start, &Tunables::ofi_coherent_atomics, 0, 1,
                "Whether the atomics of a provider that emulates them with the processor's are trusted to exclude "
                "those. All ranks need the same value."),
        tunable("COHORT_TUNE_OFI_RAILS", transports, before_start, &Tunables::ofi_rails, 1, 4,
                "Over how many equally near and fast interfaces one long message may be striped."),
        tunable("COHORT_TUNE_OFI_STRIPE_BYTES", transports, at_any_time, &Tunables::ofi_stripe_bytes, 64 * kibibyte,
                gibibyte, "A longer message is striped, if there are several rails to its peer."),
        tunable("COHORT_TUNE_COLL_SHORT_BYTES", collectives, between_collectives, &Tunables::coll_short_bytes, 0,
                gibibyte, "Up to this size, collectives take the algorithm with the fewest rounds."),
        tunable("COHORT_TUNE_COLL_RING_BYTES", collectives, between_collectives, &Tunables::coll_ring_bytes, 0,
                gibibyte, "From this size of a rank's block, allgather and reduce-scatter use a ring."),
        tunable("COHORT_TUNE_COLL_SEGMENT_BYTES", collectives, between_collectives, &Tunables::coll_segment_bytes,
                kibibyte, gibibyte, "How much of a long reduction is received and combined at a time."),
        tunable("COHORT_TUNE_COLL_FLAGS_CALLS", collectives, before_start, &Tunables::coll_flags_calls, 0, gibibyte,
                "How many barriers and allreduces of a communicator use messages, before it sets up flags in "
                "shared memory."),
        tunable("COHORT_TUNE_ALLTOALL_BRUCK_RANKS", collectives, between_collectives, &Tunables::alltoall_bruck_ranks,
                2, gibibyte,
                "The fewest ranks for which alltoall forwards its blocks: by Bruck's algorithm, or on an "
                "oversubscribed host through one rank."),
        tunable("COHORT_TUNE_ALLTOALL_BRUCK_BYTES", collectives, between_collectives, &Tunables::alltoall_bruck_bytes,
                0, mebibyte, "The largest block for which it does."),
        tunable("COHORT_TUNE_ALLTOALL_LEADER_BYTES", collectives, between_collectives, &Tunables::alltoall_leader_bytes,
                0, mebibyte, "The largest block for which alltoall goes through one leader on each host."),
        tunable("COHORT_TUNE_ALLTOALL_WINDOW", collectives, between_collectives, &Tunables::alltoall_window, 1,
                mebibyte, "With how many ranks at a time a rank exchanges blocks in a direct alltoall."),
        tunable("COHORT_TUNE_BCAST_SCATTER_RANKS", collectives, between_collectives, &Tunables::bcast_scatter_ranks, 4,
                gibibyte,
                "The fewest ranks for which a broadcast is a scatter and an allgather, in place of a binomial tree."),
        tunable("COHORT_TUNE_BCAST_SCATTER_BYTES", collectives, between_collectives, &Tunables::bcast_scatter_bytes,
                kibibyte, gibibyte, "The fewest bytes for which it is."),
        tunable("COHORT_TUNE_BCAST_SEGMENT_BYTES", collectives, between_collectives, &Tunables::bcast_segment_bytes,
                kibibyte, gibibyte, "How much of a long broadcast on an oversubscribed host is sent at a time."),
        tunable("COHORT_TUNE_GATHER_TREE_RANKS", collectives, between_collectives, &Tunables::gather_tree_ranks, 2,
                gibibyte, "The fewest ranks for which gather and scatter use a binomial tree."),
        tunable("COHORT_TUNE_GATHER_TREE_BYTES", collectives, between_collectives, &Tunables::gather_tree_bytes, 0,
                mebibyte, "The largest block for which they do."),
        tunable("COHORT_TUNE_CONSTRUCTOR_SCALABLE_RANKS", collectives, between_collectives,
                &Tunables::constructor_scalable_ranks, 2, gibibyte,
                "The fewest ranks for which making a communicator avoids an allgather among them all."),
        tunable("COHORT_TUNE_RMA_PENDING_OPERATIONS", windows, at_any_time, &Tunables::rma_pending_operations, 1,
                mebibyte,
                "How many operations may be pending on a window that is reached by messages, before the next waits."),
        tunable("COHORT_TUNE_RMA_CACHED_SEGMENT", windows, at_any_time, &Tunables::rma_cached_segment, 0, 16 * mebibyte,
                "The largest shared-memory window whose segment is kept for the next window when it is freed."),
        tunable("COHORT_TUNE_IO_AGGREGATORS_PER_HOST", files, before_start, &Tunables::io_aggregators_per_host, 1,
                mebibyte,
                "How many ranks of each host access the file in two-phase I/O, unless a hint says otherwise."),
        tunable("COHORT_TUNE_IO_LONG_RUN_BYTES", files, before_start, &Tunables::io_long_run_bytes, 0, gibibyte,
                "From this length of all ranks' contiguous runs on, a collective access skips two-phase I/O. They must "
                "also be as long as a stripe."),
        tunable("COHORT_TUNE_IO_MAPPED_RUNS", files, before_start, &Tunables::io_mapped_runs, 2, gibibyte,
                "The fewest short runs with holes between them that are written to a local file through a mapping."),
        tunable("COHORT_TUNE_PRINT_COUNTERS", job, at_any_time, &Tunables::print_counters, 0, 1,
                "With 1, each rank prints its counters as it finalizes."),
    };
}

} // namespace cohort
