/// Detects a connection that a provider cannot accept because the process is out of file descriptors.
///
/// Providers report that to neither end, so both would wait for ever. A process that has used up its descriptors but
/// needs no further connection is left alone.
#pragma once

#include "base/clock.hpp"
#include "transport/ofi/address.hpp"

#include <span>

namespace cohort::ofi {

class AcceptQueueMonitor {
public:
    /// Throws if a connection to one of `own` was stuck at the previous check too. Checks once a second at most.
    void check(Nanoseconds time, std::span<const EndpointAddress> own);

private:
    Nanoseconds next_check_ = now() + second;
    bool was_stuck_ = false;
};

} // namespace cohort::ofi
