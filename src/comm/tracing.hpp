/// Counts a collective operation and raises its events, for as long as a tool asks.
#pragma once

#include "comm/communicator.hpp"
#include "registry/counters.hpp"

namespace cohort {

/// Runs `algorithm` between the two events. Call it only while `is_tracing`.
[[gnu::cold]] Task trace_collective(Task algorithm, std::uintptr_t communicator, CollectiveKind kind, CallMode mode);

} // namespace cohort
