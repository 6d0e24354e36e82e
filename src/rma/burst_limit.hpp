/// Keeps a long burst of an origin's operations from piling up, and from keeping its process from serving other
/// origins.
#pragma once

#include "progress/wait.hpp"
#include "registry/tunables.hpp"

namespace cohort::rma {

/// Call this after starting an operation. Progress lowers `pending`.
inline void limit_burst(const Count& pending, Count started) {
    const Count most_pending = tunables.rma_pending_operations;
    constexpr Count starts_between_progress = 32;
    if (pending > most_pending)
        wait_until([&] { return pending <= most_pending / 2; });
    else if (started % starts_between_progress == 0)
        progress();
}

} // namespace cohort::rma
