/// A rank's profile, as the rank records it and as it travels to the process that reports on the job.
///
/// The rank's parent, which is mpirun or its agent, makes the record in shared memory, and takes a snapshot when the
/// rank has ended. So nothing is lost if the rank is killed. Under another launcher the record is private, and the
/// ranks send their snapshots to rank 0 as they finalize. Its size is fixed, and only what is used takes memory.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::profile {

/// mpirun with this as its only argument reads snapshots from its input, each after its length as 8 bytes in the host's
/// order, and reports on them as it does at the end of a job. It takes COHORT_PROFILE_DIR from its environment.
inline constexpr std::string_view report_option = "--report-profile";

constexpr int nobody = -1;

/// A shorter wait is only time in MPI.
constexpr Nanoseconds shortest_wait = 10 * microsecond;

/// The calls of one function from one place in the program.
struct Site {
    std::uint32_t function; ///< The offset of its name in the texts.
    std::uint32_t module;   ///< Likewise, of the program's or library's path. It is empty if the place is unknown.
    std::uint64_t address;  ///< The return address, as that file numbers them (Symbols::place_of).
    Count calls;
    Nanoseconds time;
    Nanoseconds longest;
    Count bytes_sent; ///< In messages, those of collectives included.
};

enum class Cause : std::uint32_t {
    late_sender,   ///< The message had not been sent.
    late_receiver, ///< The receive had not been posted.
    late_member,   ///< That rank was the last to enter a collective, of those that this one depended on.
};

/// The part of a site's time that was spent waiting for one rank.
struct Wait {
    std::uint32_t site;
    std::int32_t rank;
    Cause cause;
    std::uint32_t unused;
    Count calls;
    Nanoseconds time;
};

/// What has been sent to one rank.
struct Traffic {
    std::int64_t rank;
    Count messages; ///< Point to point.
    Count bytes;
    Count internal_messages; ///< For collectives, windows and files.
    Count internal_bytes;
};

/// One call, for the trace. Those of one thread are in order.
struct Event {
    Nanoseconds start;
    Nanoseconds duration;
    std::uint16_t site;
    std::uint16_t thread;    ///< In the order of their first calls.
    std::int32_t waited_for; ///< Or `nobody`.
};

struct SizeClass {
    Count messages;
    Count bytes;
};

struct FileTotals {
    Count operations;
    Count bytes;
    Nanoseconds time;
};

/// Two readings that were taken at the same moment.
struct ClockSample {
    Nanoseconds own;       ///< 0 if there is no sample.
    Nanoseconds reference; ///< That of rank 0.
};

/// What a record has once. Times are those of the rank's monotonic clock, and ranks are those of the job.
struct Summary {
    std::int32_t rank;
    std::int32_t size; ///< 0 until a program has started to record.
    std::array<char, 256> host;
    std::array<char, 64> program;
    std::bitset<1024> cpus; ///< Those that it could run on at its start.

    Nanoseconds start;
    Nanoseconds end;
    Nanoseconds recorded_time;   ///< Between those two, less what MPI_Pcontrol has left out.
    Nanoseconds recording_since; ///< 0 while it does not. In a snapshot, not 0 if the rank ended without finalizing.
    Nanoseconds calling_since;   ///< 0 outside MPI. In a snapshot, not 0 if it ended in a call, which is then counted.
    std::int64_t calling_site;

    /// From MPI_Init and MPI_Finalize. Only the first rank of each host but rank 0's has them, and they hold for all
    /// of that host. Without any, `to_real_time` is all that relates the hosts' clocks.
    std::array<ClockSample, 2> clock_samples;
    Nanoseconds to_real_time;

    /// Of the point-to-point messages sent. Class k has the lengths with a bit width of k, so class 0 has only 0.
    std::array<SizeClass, 64> sizes;
    FileTotals file_reads;
    FileTotals file_writes;

    /// Whenever the trace is full, its shorter half is dropped, and from then on all calls that are as short.
    Count dropped_events;
    Nanoseconds shortest_event;
    /// Calls, waits and messages that are in no table, since that was full. Such calls count as time outside MPI.
    Count uncounted;

    std::uint32_t text_bytes;
    std::uint32_t site_count;
    std::uint32_t wait_count;
    std::uint32_t traffic_count;
    std::uint64_t event_count;
};

/// Valid when zero-filled. The events follow it in memory. A table's entry is written before its count grows.
struct Record {
    /// With room for a rank's share of the `job_events` that the trace of a job of `ranks` may have.
    static std::size_t bytes_for(Count job_events, int ranks);
    /// `bytes` is the size of its memory.
    std::span<Event> events(std::size_t bytes) {
        return {reinterpret_cast<Event*>(this + 1), (bytes - sizeof(Record)) / sizeof(Event)};
    }

    Summary summary;
    std::array<char, 256 * kibibyte> texts;
    std::array<Site, 8192> sites;
    std::array<Wait, 32768> waits;
    std::array<Traffic, 32768> traffic;
};

/// The used parts of the record in `memory`, whose rank has ended or has stopped recording at `end`. Empty if it never
/// began. It trusts nothing in that memory.
std::string take_snapshot(std::span<std::byte> memory, Nanoseconds end);

struct Snapshot {
    /// Throws an Error unless every index and rank in `bytes` is in range, and every time and count too.
    static Snapshot parse(std::string_view bytes);

    std::string_view text_at(std::uint32_t offset) const { return texts.c_str() + offset; }

    Summary summary;
    std::string texts;
    std::vector<Site> sites;
    std::vector<Wait> waits;
    std::vector<Traffic> traffic;
    std::vector<Event> events;
};

} // namespace cohort::profile
