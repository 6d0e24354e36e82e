/// Wakes the progress threads of the peers on this host that are away from MPI while an operation waits for them.
#pragma once

#include "base/clock.hpp"

#include <cstdint>

namespace cohort {

/// What an operation waits for its peer to do.
enum class PeerDemand : std::uint8_t {
    match,  ///< Something that only a receive or an operation there can do.
    answer, ///< Something that any progress there does.
};

/// How long a peer must have been away before it is woken. That costs it a context switch, and it may be about to call.
Nanoseconds patience_with_peers();

/// Call this repeatedly while there is no progress. It limits its own cost. Returns whether any operation may wait for
/// a peer that could be woken, so that the caller must not sleep for long.
bool wake_absent_peers();

/// The same with no such limit, and so with an exact answer.
bool wake_absent_peers_now();

} // namespace cohort
