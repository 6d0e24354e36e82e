/// What the layer knows of the MPI call that a thread is in.
#pragma once

#include "analysis/call_sites.hpp"
#include "datatype/buffer.hpp"

#include <optional>

namespace cohort::analysis {

struct CurrentCall {
    /// Whether it is a point-to-point call that may start sends, so that those are the program's own.
    bool sends = false;
    bool sends_in_ready_mode = false;
    bool receives = false;
    bool is_probe = false;
    bool completes = false;
    bool accesses_file = false;
    Site* site = nullptr; ///< Null outside MPI.
    /// The message as the program has given it, since what is sent may be a packed copy. Only for checks.
    std::optional<Buffer> outgoing{};
};

/// The innermost, if a callback has called MPI again.
inline constinit thread_local CurrentCall current_call;

} // namespace cohort::analysis
