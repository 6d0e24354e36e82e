/// How one side of a rendezvous moves the message by itself while the other is away from MPI.
///
/// A single copy takes about twice as long as a put in which both take part. So it goes a chunk at a time, from the end
/// of the message backwards, and what is left when the other side returns is simply a shorter message.
#pragma once

#include "base/types.hpp"

#include <algorithm>

namespace cohort {

/// Copies the last chunk of the `left` bytes with `copy(offset, bytes)`, and takes it off if that has succeeded.
/// Chunks grow with what has been `done`, so a side that returns waits no longer than the copying has taken so far.
template <typename Copy>
bool copy_last_chunk(Count& left, Count& done, const Copy& copy) {
    const Count bytes = std::min(left, std::clamp(done, 64 * kibibyte, 256 * kibibyte));
    if (!copy(left - bytes, bytes))
        return false;
    left -= bytes;
    done += bytes;
    return true;
}

} // namespace cohort
