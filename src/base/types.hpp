/// The integer types that every layer shares.
#pragma once

#include <cstdint>

namespace cohort {

/// A number of elements or bytes, or a displacement: MPI_Count.
using Count = std::int64_t;

/// A process, by its place in the job. A plain `int` is a rank in some group, and the two never convert silently.
enum class ProcessId : std::int32_t {};

constexpr int number(ProcessId process) {
    return static_cast<int>(process);
}

} // namespace cohort
