/// The memory in which the ranks of a job tell mpirun what they wait for. mpirun makes it, with a notice for each rank.
///
/// A rank writes only its own notice, and only when it has been idle for a while or opens or closes a session.
/// mpirun writes only who has exited.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>

#include <sys/types.h>

namespace cohort {

/// One line of a report. The peer is kept apart from the words, so that ranks which differ only in it can share them.
struct ReportLine {
    static constexpr int nobody = -1;

    std::array<char, 96> before;
    int process; ///< Or nobody.
    int rank;    ///< The same process in the communicator that the line is about.
    std::array<char, 216> after;
};

struct WaitReport {
    static constexpr std::size_t most_ranks = 1 << 16;

    /// Whether nothing but an MPI call of one of the `releasers` can end the wait, or let this rank end another's.
    bool is_conclusive;
    bool uses_network; ///< Where a look at the inbox does not show what is on its way.
    /// Whether it waits for members of a group to make a communicator.
    bool is_bootstrapping;
    int stack_depth;
    int line_count;
    std::array<void*, 48> stack;
    std::array<ReportLine, 18> lines;
    std::bitset<most_ranks> waits_for;
};

/// The way into and out of a notice, where one process may be reading while another writes. Orders nothing.
inline void copy_report(const WaitReport& from, WaitReport& to) {
    const auto byte_of = [](const WaitReport& report, std::size_t index) {
        return std::atomic_ref(reinterpret_cast<unsigned char*>(const_cast<WaitReport*>(&report))[index]);
    };
    for (std::size_t index = 0; index < sizeof from; ++index)
        byte_of(to, index).store(byte_of(from, index).load(std::memory_order_relaxed), std::memory_order_relaxed);
}

/// Valid when zero-filled.
struct WaitState {
    /// Odd while `report` describes a wait in which nothing has happened. Any change to the report changes it, so a
    /// copy is good if this is the same before and after. Publishes the report, and all that was sent before the wait.
    std::atomic<std::uint64_t> version;
    /// Counts the looks at the inbox that found nothing. It stands still in a process that has been stopped.
    /// Orders what mpirun had seen when it noted the count before the looks that follow.
    std::atomic<std::uint64_t> idle_polls;

    std::atomic<pid_t> process;   ///< 0 until the rank has opened a session.
    std::atomic<bool> finalized;  ///< Whether it has closed them all. Outlasts a rank that leaves with _exit or exec.
    std::atomic<bool> has_exited; ///< Whether the process that mpirun started has, so that no further program comes.

    /// Grows with each program that runs as this rank, once its card is published. See diagnostics/succession.hpp.
    std::atomic<std::uint32_t> program_number;

    /// The network's packets that it has sent, less those received, as of its latest report or its latest finalizing.
    std::atomic<std::uint32_t> packet_balance;

    /// For each of the first slots of contexts, how many generations will never send or receive again. Publishes all
    /// that they have sent.
    std::array<std::atomic<std::uint32_t>, 256> retired_generations;

    WaitReport report;
};

struct alignas(WaitState) WaitStateTable {
    static std::size_t bytes_for(int ranks) { return sizeof(WaitStateTable) + ranks * sizeof(WaitState); }

    WaitState& operator[](int rank) { return reinterpret_cast<WaitState*>(this + 1)[rank]; }

    /// Grows after any rank has retired contexts, so that those who wait think again.
    std::atomic<std::uint64_t> retirements;
    /// Set after a notice's `has_exited`. Spares each rank of a job that starts slowly a look at all the notices.
    std::atomic<bool> any_has_exited;
};

} // namespace cohort
