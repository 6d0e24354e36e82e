/// The network transport, on libfabric's reliable-datagram endpoints.
///
/// A frame arrives in a buffer that was posted beforehand. It authenticates itself with the receiver's key, so it is
/// accepted whether or not its sender's address has been looked up. Connections and liveness probes exist only for the
/// peers that this process has talked to.
#pragma once

#include "runtime/job.hpp"
#include "transport/transport.hpp"

namespace cohort::ofi {

/// Loads libfabric and opens the best provider that works. Throws if none does. The arguments must outlive the result.
/// Unless it is `for_other_hosts`, it may use loopback alone.
std::unique_ptr<Transport> open_transport(const Job& job, bool for_other_hosts, ProcessDirectory& directory,
                                          Deliver& deliver, IsWellFormed& is_well_formed);

} // namespace cohort::ofi
