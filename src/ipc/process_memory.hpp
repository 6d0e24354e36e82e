/// Single copy: the kernel moves bytes between this process's memory and another's (cross-memory attach). The other
/// process takes no part. Many containers forbid it, so every caller has another way.
#pragma once

#include "base/types.hpp"

#include <array>
#include <cstddef>
#include <cstdint>

#include <sys/types.h>
#include <sys/uio.h>

namespace cohort::ipc {

// False if the system refuses, and then any part of the bytes may have been copied.
bool read_process(pid_t process, std::uintptr_t address, std::byte* into, Count bytes);
bool write_process(pid_t process, std::uintptr_t address, const std::byte* from, Count bytes);

/// Whether this process lets others use `write_process` on it.
bool accepts_writes();

/// What is done to the other process's memory.
enum class Direction : std::uint8_t { read, write };

/// Any number of runs of bytes, copied in as few system calls as bounded memory allows. Runs that touch are joined.
class VectoredCopy {
public:
    /// How many runs share a system call.
    static constexpr std::size_t most_runs = 256;

    VectoredCopy(pid_t process, Direction direction) : process_(process), direction_(direction) {}

    // Both are false once the system has refused. Any part of the bytes may then have been copied, and no more will be.
    /// May leave the copy to a later call.
    bool add(std::uintptr_t address, std::byte* own, Count bytes);
    bool finish();

private:
    /// One process's side of the next system call.
    struct Runs {
        void append(std::uintptr_t address, Count bytes);

        std::array<iovec, most_runs> entries;
        std::size_t size = 0;
    };

    pid_t process_;
    Direction direction_;
    bool is_refused_ = false;
    Count bytes_ = 0;
    Runs here_;
    Runs there_;
};

} // namespace cohort::ipc
