/// Open MPI's MPI_Status.
#pragma once

#include <cstdint>

namespace cohort::foreign {

/// In Fortran it is an array of default integers, and aligned as those are.
struct [[gnu::packed, gnu::aligned(alignof(int))]] Status {
    std::int64_t bytes() const { return byte_count; }
    bool is_cancelled() const { return cancelled != 0; }
    void set(std::int64_t count, bool was_cancelled) {
        byte_count = count;
        cancelled = was_cancelled ? 1 : 0;
    }

    int source;
    int tag;
    int error;
    int cancelled;
    std::int64_t byte_count;
};

} // namespace cohort::foreign
