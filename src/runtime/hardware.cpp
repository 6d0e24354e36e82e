#include "runtime/hardware.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>
#include <new>
#include <utility>

namespace cohort {
namespace {

constexpr std::string_view scheme = "hwloc://";

constexpr std::array<hwloc_obj_type_t, resource_types> types{
    HWLOC_OBJ_MACHINE,  HWLOC_OBJ_PACKAGE, HWLOC_OBJ_NUMANODE, HWLOC_OBJ_DIE,      HWLOC_OBJ_GROUP,
    HWLOC_OBJ_L5CACHE,  HWLOC_OBJ_L4CACHE, HWLOC_OBJ_L3CACHE,  HWLOC_OBJ_L3ICACHE, HWLOC_OBJ_L2CACHE,
    HWLOC_OBJ_L2ICACHE, HWLOC_OBJ_L1CACHE, HWLOC_OBJ_L1ICACHE, HWLOC_OBJ_CORE,     HWLOC_OBJ_PU,
};

/// The names that hwloc does not know, or reads differently: its "node" is a NUMA node, and MPICH's is a host.
constexpr std::array<std::pair<const char*, hwloc_obj_type_t>, 8> aliases{{
    {"mpi_shared_memory", HWLOC_OBJ_MACHINE},
    {"host", HWLOC_OBJ_MACHINE},
    {"node", HWLOC_OBJ_MACHINE},
    {"board", HWLOC_OBJ_MACHINE},
    {"cu", HWLOC_OBJ_MACHINE},
    {"cpu", HWLOC_OBJ_PACKAGE},
    {"ddr", HWLOC_OBJ_NUMANODE},
    {"hwthread", HWLOC_OBJ_PU},
}};

std::optional<hwloc_obj_type_t> parse_type(const std::string& name) {
    for (const auto& [alias, type] : aliases)
        if (equal_ignoring_case(name, alias))
            return type;
    hwloc_obj_type_t type{};
    const std::size_t skipped = name.starts_with(scheme) ? scheme.size() : 0;
    if (hwloc_type_sscanf(name.c_str() + skipped, &type, nullptr, 0) != 0)
        return std::nullopt;
    return type;
}

hwloc_topology_t load_topology() {
    hwloc_topology_t started = nullptr;
    if (hwloc_topology_init(&started) != 0)
        fail_system("start hwloc");
    std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)> topology(started, hwloc_topology_destroy);

    // Ranks in different cgroups must still agree on which core is the third.
    hwloc_topology_set_flags(started, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_icache_types_filter(started, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(started) != 0)
        fail_system("load the hardware topology");
    return topology.release();
}

/// Groups can be nested in groups, and then the outermost count.
int depth_of(hwloc_topology_t topology, hwloc_obj_type_t type) {
    int depth = hwloc_get_type_depth(topology, type);
    if (depth == HWLOC_TYPE_DEPTH_MULTIPLE)
        for (depth = 0; hwloc_get_depth_type(topology, depth) != type;)
            ++depth;
    return depth;
}

int instance_around(hwloc_topology_t topology, hwloc_obj_type_t type, hwloc_const_cpuset_t cpus) {
    const int depth = depth_of(topology, type);
    if (depth == HWLOC_TYPE_DEPTH_UNKNOWN)
        return Placement::absent;

    // A CPU can be local to several NUMA nodes, with different kinds of memory. The nearest has the fewest CPUs.
    hwloc_obj_t nearest = nullptr;
    for (hwloc_obj_t object = hwloc_get_obj_by_depth(topology, depth, 0); object; object = object->next_cousin)
        if (hwloc_bitmap_isincluded(cpus, object->cpuset) &&
            (!nearest || hwloc_bitmap_weight(object->cpuset) < hwloc_bitmap_weight(nearest->cpuset)))
            nearest = object;
    return nearest ? static_cast<int>(nearest->logical_index) : Placement::several;
}

} // namespace

std::optional<Resource> parse_resource(std::string_view name) {
    const auto* found = std::find(types.begin(), types.end(), parse_type(std::string(name)));
    if (found == types.end())
        return std::nullopt;
    return static_cast<Resource>(found - types.begin());
}

std::string resource_name(Resource resource) {
    return std::string(scheme) + hwloc_obj_type_string(types[static_cast<std::size_t>(resource)]);
}

Placement current_placement() {
    static hwloc_topology_t topology = load_topology();

    const std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)> cpus(hwloc_bitmap_alloc(), hwloc_bitmap_free);
    if (!cpus)
        throw std::bad_alloc();
    if (hwloc_get_cpubind(topology, cpus.get(), HWLOC_CPUBIND_THREAD) != 0)
        fail_system("read the CPU binding");
    // A binding may name CPUs that are offline. One that names no other says nothing about where the caller runs.
    const hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
    if (hwloc_bitmap_intersects(cpus.get(), all))
        hwloc_bitmap_and(cpus.get(), cpus.get(), all);
    else
        hwloc_bitmap_copy(cpus.get(), all);

    Placement placement{};
    for (std::size_t index = 0; index < resource_types; ++index)
        placement.instances[index] = instance_around(topology, types[index], cpus.get());
    return placement;
}

} // namespace cohort
