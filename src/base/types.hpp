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

/// The most ranks in a job.
constexpr int most_ranks = 1 << 24;

/// Stands for a job. Its ranks have the global ids from this number on.
enum class JobId : std::int32_t {};

/// Leaves room for any job's ranks.
constexpr JobId job_id_from(std::uint64_t hash) {
    return static_cast<JobId>(hash % (INT32_MAX - most_ranks));
}

/// Names a process in a packet, and is never negative. A process refuses to meet a job whose ids overlap those of one
/// that it knows.
enum class GlobalId : std::int32_t {};

constexpr int number(GlobalId process) {
    return static_cast<int>(process);
}

/// The global name of a process: plain data that means the same in every process.
struct ProcessName {
    JobId job;
    std::int32_t rank; ///< In that job's MPI_COMM_WORLD.

    constexpr GlobalId global_id() const { return GlobalId{static_cast<int>(job) + rank}; }
    auto operator<=>(const ProcessName&) const = default;
};

/// Equal for the processes of any jobs that can share memory: those of one user on one host.
enum class HostKey : std::uint64_t {};

} // namespace cohort
