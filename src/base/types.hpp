/// The small value types that every layer shares.
#pragma once

#include <compare>
#include <cstdint>

namespace cohort {

/// A number of elements or bytes, or a displacement: MPI_Count.
using Count = std::int64_t;

constexpr Count kibibyte = 1024;
constexpr Count mebibyte = 1024 * kibibyte;

/// An index into this process's table of processes (engine/process_table.hpp), which means nothing to another process.
/// A plain `int` is a rank in some group, and the two never convert silently.
enum class ProcessId : std::int32_t {};

constexpr int number(ProcessId process) {
    return static_cast<int>(process);
}

/// A hash of the name that the launcher has given a job.
enum class JobId : std::uint32_t {};

/// The global name of a process: plain data that means the same in every process.
struct ProcessName {
    JobId job;
    std::int32_t rank; ///< In that job's MPI_COMM_WORLD.

    auto operator<=>(const ProcessName&) const = default;
};

} // namespace cohort
