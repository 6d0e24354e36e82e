/// MPICH's MPI_Status.
#pragma once

#include <cstdint>

namespace cohort::foreign {

struct Status {
    std::int64_t bytes() const { return std::int64_t{high_bytes_and_cancelled >> 1} << 32 | low_bytes; }
    bool is_cancelled() const { return (high_bytes_and_cancelled & 1) != 0; }
    void set(std::int64_t count, bool cancelled) {
        low_bytes = static_cast<std::uint32_t>(count);
        high_bytes_and_cancelled = static_cast<std::uint32_t>(count >> 32 << 1) | (cancelled ? 1 : 0);
    }

    std::uint32_t low_bytes;
    std::uint32_t high_bytes_and_cancelled;
    int source;
    int tag;
    int error;
};

} // namespace cohort::foreign
