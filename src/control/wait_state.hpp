/// The wait-state table: shared memory in which the ranks of a job tell mpirun what they wait for.
///
/// mpirun creates it, with an entry for each rank. A rank writes only its own entry, and only when it has been idle for
/// a while or opens or closes a session. mpirun writes only who has exited.
#pragma once

#include "control/packet_count.hpp"
#include "ipc/segment.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bitset>
#include <cstdint>
#include <optional>

#include <sys/types.h>

namespace cohort {

/// How many of the first slots of context ids (p2p/context.hpp) are published when they retire.
inline constexpr std::size_t retirable_slots = 256;

/// An edge of the wait-for graph that counts only until the peer has retired its context. On several hosts a rank
/// cannot see that, and leaves it to mpirun.
struct ContextEdge {
    int process;
    std::uint32_t slot;
    std::uint32_t generation;
};

/// Follows a line about a wait whose peers have all retired their contexts.
inline constexpr const char* finalized_note = ", which has been finalized there";

/// One line of a report. The peer is stored apart from the text, so that mpirun can merge ranks that differ only in
/// their peer.
struct ReportLine {
    static constexpr int nobody = -1;

    std::array<char, 96> before;
    int process; ///< The peer's rank in the job, or `nobody`.
    int rank;    ///< Its rank in the communicator that the line is about.
    std::array<char, 216> after;
    /// If it has no other edges, the wait's part of the report's `context_edges`.
    int first_edge;
    int edge_count;
};

struct WaitingThread {
    int line_count; ///< Its lines follow those of the previous thread.
    int stack_depth;
    std::array<void*, 48> stack;
};

/// What a rank's blocked threads wait for.
struct WaitReport {
    static constexpr std::size_t most_ranks = 1 << 16;

    /// Whether only an MPI call of a rank in `waits_for` can end the wait, or let this rank end another's.
    /// That leaves aside the threads that are outside MPI.
    bool is_conclusive;
    bool other_threads_may_act;
    bool uses_network; ///< If so, a poll that finds nothing does not prove that nothing is on its way.
    /// Whether it waits for the members of a group, with which it is making a communicator that has no parent.
    bool is_bootstrapping;
    int thread_count;
    int line_count; ///< The lines after the last thread's are about the whole rank.
    int context_edge_count;
    std::array<WaitingThread, 8> threads;
    std::array<ReportLine, 46> lines;
    std::array<ContextEdge, 64> context_edges;
    /// Its edges in the wait-for graph, by rank modulo `most_ranks`. Any one of these ranks may end a wait.
    std::bitset<most_ranks> waits_for;
};

/// Copies a report into or out of the table, where one process may be reading while another writes. Orders nothing.
inline void copy_report(const WaitReport& from, WaitReport& to) {
    const auto byte_of = [](const WaitReport& report, std::size_t index) {
        return std::atomic_ref(reinterpret_cast<unsigned char*>(const_cast<WaitReport*>(&report))[index]);
    };
    for (std::size_t index = 0; index < sizeof from; ++index)
        byte_of(to, index).store(byte_of(from, index).load(std::memory_order_relaxed), std::memory_order_relaxed);
}

/// A rank's network traffic by peer, as of its latest report or its latest finalizing. Valid when zero-filled.
class PacketCounts {
public:
    static constexpr std::size_t most_peers = 1024;

    void store(const std::vector<PacketCount>& counts) {
        forget();
        if (counts.size() > most_peers)
            return;
        for (std::size_t index = 0; const PacketCount& count : counts) {
            Entry& entry = entries_[index++];
            entry.peer = count.peer;
            entry.sent = count.sent;
            entry.received = count.received;
        }
        size_ = counts.size();
        ++version_;
    }

    void forget() { version_ += version_ % 2; }

    /// Nothing if there are too many peers, or no counts yet, or they are changing.
    std::optional<std::vector<PacketCount>> load() const {
        const std::uint64_t version = version_;
        if (version % 2 == 0)
            return std::nullopt;
        std::vector<PacketCount> counts(std::min(size_.load(), most_peers));
        for (std::size_t index = 0; index < counts.size(); ++index)
            counts[index] = {entries_[index].peer, entries_[index].sent, entries_[index].received};
        return version_ == version ? std::optional(std::move(counts)) : std::nullopt;
    }

private:
    struct Entry {
        std::atomic<int> peer;
        std::atomic<std::uint32_t> sent;
        std::atomic<std::uint32_t> received;
    };

    std::atomic<std::uint64_t> version_; ///< A sequence lock: odd while the rest is valid.
    std::atomic<std::size_t> size_;
    std::array<Entry, most_peers> entries_;
};

/// One rank's entry. Valid when zero-filled.
struct WaitState {
    /// A sequence lock: odd while `report` describes a wait in which nothing has happened, and changed with every
    /// change to the report. Publishes the report, and all that was sent before the wait.
    std::atomic<std::uint64_t> version;
    /// Counts the polls that found nothing, and so stands still in a process that has been stopped. mpirun reads it
    /// with a read-modify-write, which orders all that mpirun has seen before the rank's later polls.
    std::atomic<std::uint64_t> idle_polls;
    /// Grows while threads that do not wait compute or call MPI. Orders nothing.
    std::atomic<std::uint32_t> thread_activity;

    std::atomic<pid_t> process;   ///< 0 until the rank has opened a session.
    std::atomic<bool> finalized;  ///< Whether it has closed them all. Outlasts a rank that leaves with _exit or exec.
    std::atomic<bool> has_exited; ///< Whether mpirun's child has exited, so that no further program runs.

    /// Grows with each program that runs as this rank, once its address is published (runtime/wait_states.hpp).
    std::atomic<std::uint32_t> program_number;

    /// The network packets that it has sent, less those received, as of its latest report or its latest finalizing.
    std::atomic<std::uint32_t> packet_balance;

    /// For each of the first slots of context ids (p2p/context.hpp), how many generations will never send or receive
    /// again. Publishes all that they have sent.
    std::array<std::atomic<std::uint32_t>, retirable_slots> retired_generations;

    /// In a job that tolerates faults: a segment that starts with the rank's doorbell, once `has_doorbell` publishes
    /// it.
    ipc::Segment::Address doorbell;
    std::atomic<bool> has_doorbell;

    WaitReport report;
    PacketCounts packet_counts;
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
    /// Written before any rank starts. It has no bytes unless the job tolerates faults (control/failure_log.hpp).
    ipc::Segment::Address failure_log;
};

} // namespace cohort
