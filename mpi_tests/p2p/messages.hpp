/// Payloads for the point-to-point tests.
#pragma once

#include "support/mpi_test.hpp"

#include <cstdint>
#include <vector>

using Bytes = std::vector<std::uint8_t>;

/// Differs with the seed, and does not repeat at any power of two, so that a misplaced piece shows.
inline Bytes pattern(int size, int seed) {
    Bytes bytes(size);
    std::uint8_t* data = bytes.data();
    for (int index = 0; index < size; ++index)
        data[index] = static_cast<std::uint8_t>(index % 251 + seed * 7);
    return bytes;
}

inline int count_in(const MPI_Status& status, MPI_Datatype type = MPI_BYTE) {
    int count = -1;
    MPI_Get_count(&status, type, &count);
    return count;
}

/// Keeps a failure from printing megabytes.
inline bool holds_pattern(const Bytes& bytes, int seed) {
    return bytes == pattern(static_cast<int>(bytes.size()), seed);
}

constexpr int long_size = 300'001;
