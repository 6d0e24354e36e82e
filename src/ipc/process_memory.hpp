/// Single copy: the kernel moves bytes between this process's memory and another's (cross-memory attach). The other
/// process takes no part. Many containers forbid it, so every caller has another way.
#pragma once

#include "base/types.hpp"

#include <cstddef>
#include <cstdint>

#include <sys/types.h>

namespace cohort::ipc {

// False if the system refuses, and then any part of the bytes may have been copied.
bool read_process(pid_t process, std::uintptr_t address, std::byte* into, Count bytes);
bool write_process(pid_t process, std::uintptr_t address, const std::byte* from, Count bytes);

/// Whether this process lets others use `write_process` on it.
bool accepts_writes();

} // namespace cohort::ipc
