/// Where on its host the caller runs: in which package, NUMA node, cache and core.
///
/// hwloc's topology takes milliseconds to load, so it is loaded on the first query. Each query reads the binding anew,
/// from the calling thread: the threads that PMIx starts keep the launcher's binding whatever the program does.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace cohort {

/// A type of hardware resource, numbered from the host inwards. The numbers mean the same on every host.
enum class Resource : std::size_t { host };
inline constexpr std::size_t resource_types = 15;

/// Understands "hwloc://Type", "mpi_shared_memory", and the names that Open MPI and MPICH use.
std::optional<Resource> parse_resource(std::string_view name);

/// The standard's name for it, such as "hwloc://NUMANode".
std::string resource_name(Resource resource);

/// For each type of resource, the number on this host of the instance that holds all the CPUs that the caller may use.
struct Placement {
    static constexpr int several = -1; ///< The binding spans more than one instance.
    static constexpr int absent = -2;  ///< The host has no such resource.

    int operator[](Resource resource) const { return instances[static_cast<std::size_t>(resource)]; }

    std::array<int, resource_types> instances;
};

Placement current_placement();

} // namespace cohort
