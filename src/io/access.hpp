/// A data access: one call that reads or writes a file.
#pragma once

#include "io/file.hpp"
#include "io/stream.hpp"

namespace cohort::io {

/// It keeps what it needs of the file's state and of the datatype, which the program may change while it is pending.
struct Access {
    /// One that moves nothing.
    Access(const File& file, Direction way)
        : direction(way), is_atomic(file.is_atomic()), hints(file.hints()), view(file.view()) {}
    /// Throws an Error unless the file can be accessed like this. It starts at offset 0.
    Access(const File& file, Direction way, const Buffer& buffer);

    Count etypes() const { return stream.bytes() / view->etype_bytes(); }
    /// Makes it start at `offset`, which is in etypes. Throws an Error if the view has no room for it there.
    void place_at(Count offset);

    /// Only the program's own threads can wait for the lock of atomic mode, or call its conversion functions.
    bool needs_calling_thread() const { return is_atomic || stream.calls_program(); }

    /// For the status.
    Count bytes_in_memory() const { return stream.bytes_in_memory(moved); }

    Direction direction;
    bool is_atomic;
    Hints hints;
    Ref<const View> view;
    Stream stream;
    Range positions; ///< In the view. Empty if there is nothing to move.
    Count moved = 0; ///< How much of the stream has been moved, without a gap from its start.
};

/// Collective. Reserves `etypes` at the shared file pointer for each rank in turn, and returns this rank's offset.
Count reserve_in_rank_order(File& file, Count etypes);

// The file and the access must outlive these tasks. In atomic mode or with a user's conversion, a nonblocking one has
// moved this rank's data before it first suspends.
Task access_independently(File& file, Access& access, CallMode mode);
Task access_collectively(File& file, Access& access, CallMode mode);

} // namespace cohort::io
