/// What a rank tells mpirun's agent, which is its parent in a job on several hosts (tools/mpirun/agent.hpp).
///
/// The PMIx server is then another launcher's, and mpirun learns nothing through it. So the rank sends datagrams to the
/// agent's socket. Each is queued before the call returns, and so before the rank exits.
#pragma once

#include <array>
#include <string_view>

namespace cohort {

enum class RankEventKind {
    Connected,
    Finalized,
    Aborted,
    Awaits,
    // In a job that tolerates faults, an abort may be for some ranks only. It names each, and then gives its status.
    AbortsRank,
    AbortedNamedRanks,
};

/// A datagram, which ends after the last byte of the message.
struct RankDatagram {
    static constexpr int everyone = -1;

    RankEventKind kind;
    /// The status of an abort; the rank that this one aborts, or cannot go on without, or `everyone`; otherwise the
    /// job's size.
    int number;
    std::array<char, 1024> message;
};

/// Returns false if the environment names no agent, or none that can be reached.
bool connect_to_agent();

/// Returns whether an agent has got it. Allocates nothing.
bool tell_agent(RankEventKind kind, int number = 0, std::string_view message = {});

} // namespace cohort
