/// Memory for windows and for MPI_Alloc_mem, and whether the host has that much.
///
/// Linux hands out addresses that it cannot back, and kills the process that touches them. So a large request is
/// checked first. Its pages are not touched, which leaves each to land near the rank that uses it.
#pragma once

#include "base/types.hpp"

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <string>

namespace cohort::rma {

struct FreeMemory {
    void operator()(std::byte* start) const { std::free(start); }
};
using PrivateMemory = std::unique_ptr<std::byte, FreeMemory>;

/// Never null, even for no bytes. `alignment` is any power of two.
PrivateMemory allocate_private(Count bytes, Count alignment);

/// Throws MPI_ERR_NO_MEM if that is more than the host has available, or than a cgroup of this process has left.
/// /proc and /sys are looked for under `root`.
void check_available(Count bytes, const std::string& root = "");

} // namespace cohort::rma
