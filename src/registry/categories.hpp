/// The subjects under which the registry's variables and events are grouped for tools.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace cohort {

/// `all` holds the other categories, and nothing else.
enum class Category : std::uint8_t { all, job, messages, transports, progress, collectives, windows, files };

struct CategoryDescription {
    std::string_view name;
    std::string_view meaning;
};

/// In the order of Category.
constexpr std::array<CategoryDescription, 8> categories{{
    {"cohort", "All other categories."},
    {"job", "Building, starting and debugging a job."},
    {"messages", "Matching, the point-to-point protocols and flow control."},
    {"transports", "Shared memory and libfabric."},
    {"progress", "Waiting, threads and the progress thread."},
    {"collectives", "Collective operations and the choice of their algorithms."},
    {"windows", "One-sided communication."},
    {"files", "MPI-IO."},
}};

} // namespace cohort
