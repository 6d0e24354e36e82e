/// Counts every message and raises its events, for as long as a tool asks.
///
/// The fast paths have no test for that. Tracing closes them through the tests that they make anyway, so that each
/// message takes the general path, where the hooks are.
#pragma once

#include "p2p/packet.hpp"
#include "registry/counters.hpp"

namespace cohort {

/// Sets `is_tracing`. The engine need not have started.
void set_tracing(bool traces);

/// Brings the counters up to date that only mirror other state.
void sample_counters();

// Call these only while `is_tracing`. `bytes` is the length of the whole message.
[[gnu::cold]] void trace_send(const Envelope& envelope, PacketKind kind, Count bytes);
[[gnu::cold]] void trace_unexpected(const Header& header, Count bytes);
[[gnu::cold]] void trace_match(const Header& header, Count bytes);

} // namespace cohort
