/// The wait-state table: shared memory in which the ranks of a job tell mpirun what they wait for.
///
/// mpirun creates it, with an entry for each rank. A rank writes only its own entry, and only when it has been idle for
/// a while or opens or closes a session. mpirun writes only who has exited.
#pragma once

#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>

#include <sys/types.h>

namespace cohort {

/// One line of a report. The peer is stored apart from the text, so that mpirun can merge ranks that differ only in
/// their peer.
struct ReportLine {
    static constexpr int nobody = -1;

    std::array<char, 96> before;
    int process; ///< The peer's rank in the job, or `nobody`.
    int rank;    ///< Its rank in the communicator that the line is about.
    std::array<char, 216> after;
};

/// What a blocked thread waits for.
struct WaitReport {
    static constexpr std::size_t most_ranks = 1 << 16;

    /// Whether only an MPI call of a rank in `waits_for` can end the wait, or let this rank end another's.
    bool is_conclusive;
    bool uses_network; ///< If so, a poll that finds nothing does not prove that nothing is on its way.
    /// Whether it waits for the members of a group, with which it is making a communicator that has no parent.
    bool is_bootstrapping;
    int stack_depth;
    int line_count;
    std::array<void*, 48> stack;
    std::array<ReportLine, 18> lines;
    std::bitset<most_ranks> waits_for; ///< Its edges in the wait-for graph. Any one of these ranks may end the wait.
};

/// Copies a report into or out of the table, where one process may be reading while another writes. Orders nothing.
inline void copy_report(const WaitReport& from, WaitReport& to) {
    const auto byte_of = [](const WaitReport& report, std::size_t index) {
        return std::atomic_ref(reinterpret_cast<unsigned char*>(const_cast<WaitReport*>(&report))[index]);
    };
    for (std::size_t index = 0; index < sizeof from; ++index)
        byte_of(to, index).store(byte_of(from, index).load(std::memory_order_relaxed), std::memory_order_relaxed);
}

/// One rank's entry. Valid when zero-filled.
struct WaitState {
    /// A sequence lock: odd while `report` describes a wait in which nothing has happened, and changed with every
    /// change to the report. Publishes the report, and all that was sent before the wait.
    std::atomic<std::uint64_t> version;
    /// Counts the polls that found nothing, and so stands still in a process that has been stopped. mpirun reads it
    /// with a read-modify-write, which orders all that mpirun has seen before the rank's later polls.
    std::atomic<std::uint64_t> idle_polls;

    std::atomic<pid_t> process;   ///< 0 until the rank has opened a session.
    std::atomic<bool> finalized;  ///< Whether it has closed them all. Outlasts a rank that leaves with _exit or exec.
    std::atomic<bool> has_exited; ///< Whether mpirun's child has exited, so that no further program runs.

    /// Grows with each program that runs as this rank, once its address is published (runtime/wait_states.hpp).
    std::atomic<std::uint32_t> program_number;

    /// The network packets that it has sent, less those received, as of its latest report or its latest finalizing.
    std::atomic<std::uint32_t> packet_balance;

    /// For each of the first slots of context ids (p2p/context.hpp), how many generations will never send or receive
    /// again. Publishes all that they have sent.
    std::array<std::atomic<std::uint32_t>, 256> retired_generations;

    WaitReport report;
};

/// A rank's business card, if it is short, so that the others need not ask the PMIx server. It is written before the
/// fence of MPI_Init, and read after it.
struct ShortAddress {
    std::uint8_t length; ///< 0 for none.
    std::array<char, 63> bytes;
};

/// The entries follow it in memory, and then the ranks' addresses, which so share a few pages.
struct alignas(WaitState) WaitStateTable {
    static std::size_t bytes_for(int ranks) {
        return sizeof(WaitStateTable) + ranks * (sizeof(WaitState) + sizeof(ShortAddress));
    }

    WaitState& operator[](int rank) { return reinterpret_cast<WaitState*>(this + 1)[rank]; }
    ShortAddress& address(int rank, int ranks) { return reinterpret_cast<ShortAddress*>(&(*this)[ranks])[rank]; }

    /// Grows after any rank has retired contexts, so that the ranks which wait bring their reports up to date.
    std::atomic<std::uint64_t> retirements;
    /// Set after any entry's `has_exited`. Saves each rank of a job that starts slowly from reading all the entries.
    std::atomic<bool> any_has_exited;
};

} // namespace cohort
