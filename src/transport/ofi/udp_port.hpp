/// The UDP port of a spawned process.
///
/// libfabric's rxd layer keeps a peer's sequence numbers for ever, by its address, so it cannot talk to a later peer
/// that has the same port. The kernel picks ports at random, and would give a parent two such children among a few
/// hundred. A port that follows the process id comes back only when the ids have gone through the whole range.
#pragma once

#include "transport/ofi/provider.hpp"

namespace cohort::ofi {

/// For an offer of `udp;ofi_rxd`. Leaves the choice to the kernel if that port is taken or reserved.
void take_port_from_process_id(Offer& offer);

} // namespace cohort::ofi
