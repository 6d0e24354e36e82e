/// The profile of a whole job: its ranks' snapshots, merged by source line and put on one clock.
///
/// Its size follows that of the snapshots, whatever job size they claim. Sums stop at the largest Count.
#pragma once

#include "profile/clocks.hpp"
#include "profile/wording.hpp"

#include <functional>
#include <map>

namespace cohort::profile {

/// The calls of one function from one source line, on all ranks.
struct CallSite {
    std::string function;
    std::string place;
    Count calls = 0;
    Nanoseconds time = 0;
    Nanoseconds longest = 0;
    Nanoseconds waiting = 0;
    Count bytes_sent = 0;
    Nanoseconds most_time = 0; ///< On one rank, which is the next.
    int most_rank = nobody;
};

/// What other ranks lost at one call site because of one rank.
struct Delay {
    int late_rank = nobody;
    std::size_t site = 0;
    Cause cause = Cause::late_sender;
    Count calls = 0;
    Nanoseconds time = 0;
    RankRuns waiting_ranks = {};
};

struct RankProfile {
    int rank() const { return snapshot.summary.rank; }
    std::string_view host() const { return snapshot.summary.host.data(); }
    bool was_cut_short() const { return snapshot.summary.recording_since != 0; }
    /// Threads that are in MPI together may add up to more than the recorded time.
    Nanoseconds outside_mpi() const { return std::max<Nanoseconds>(snapshot.summary.recorded_time - in_mpi, 0); }

    Snapshot snapshot;
    std::vector<std::size_t> sites = {}; ///< The job's site for each of the snapshot's.
    RankClock clock = {};
    Nanoseconds in_mpi = 0;
    Nanoseconds waiting = 0;
};

/// Names the place of a return address in a module.
using PlaceFinder = std::function<std::string(const std::string& module, std::uint64_t address)>;

struct JobProfile {
    /// Leaves out the snapshots that are empty or damaged. `size` may be 0 if it is not known.
    static JobProfile merge(std::vector<std::string> snapshots, int size, const PlaceFinder& place_of);

    /// A time of that rank's, as the time since the first rank started.
    Nanoseconds since_start(const RankProfile& rank, Nanoseconds own) const { return rank.clock.aligned(own) - origin; }
    Nanoseconds waited_for(int rank) const;

    int size = 0;
    int hosts = 0;
    std::vector<std::string> programs;
    Nanoseconds origin = 0;
    Nanoseconds duration = 0;

    std::vector<RankProfile> ranks; ///< In order.
    RankRuns missing;
    RankRuns cut_short;
    int damaged = 0;

    std::vector<CallSite> sites;                  ///< The costliest first.
    std::vector<Delay> delays;                    ///< Likewise.
    std::map<int, Nanoseconds> time_by_late_rank; ///< How long others waited for each rank.

    // Sums over the ranks.
    Nanoseconds recorded_time = 0;
    Nanoseconds in_mpi = 0;
    Nanoseconds waiting = 0;
    std::array<SizeClass, 64> sizes = {};
    SizeClass messages = {};
    SizeClass internal_messages = {};
    FileTotals file_reads = {};
    FileTotals file_writes = {};
    Count uncounted = 0;
    Count events = 0;
    Count dropped_events = 0;
    Nanoseconds longest_dropped = 0; ///< No longer call has been dropped from the trace.
};

/// Adds an amount that is not negative.
inline void add(Count& total, Count amount) {
    total = amount > INT64_MAX - total ? INT64_MAX : total + amount;
}

/// As in "late_sender".
std::string_view name_of(Cause cause);

} // namespace cohort::profile
