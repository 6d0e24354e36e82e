#include "common/machine.hpp"

#include "base/error.hpp"

#include <cstdlib>
#include <map>

namespace cohort::tools {
namespace {

/// hwloc loads its plug-ins with the first topology, which takes milliseconds, and they only find devices.
hwloc_topology_t topology_without_plugins() {
    constexpr const char* plugin_path = "HWLOC_PLUGINS_PATH";
    const bool is_users_choice = std::getenv(plugin_path) != nullptr;
    setenv(plugin_path, "", /*overwrite=*/0);
    hwloc_topology_t topology = nullptr;
    if (hwloc_topology_init(&topology) != 0)
        fail_system("start hwloc");
    if (!is_users_choice)
        unsetenv(plugin_path);
    return topology;
}

} // namespace

std::string to_text(hwloc_const_cpuset_t cpus) {
    std::string text(hwloc_bitmap_list_snprintf(nullptr, 0, cpus), '\0');
    hwloc_bitmap_list_snprintf(text.data(), text.size() + 1, cpus);
    return text;
}

Machine::Machine(const char* synthetic) {
    topology_.reset(topology_without_plugins());
    // This component visits every CPU in turn, and so waits for each busy one, to add details that Linux omits.
    hwloc_topology_set_components(topology(), HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "x86");
    if ((synthetic && hwloc_topology_set_synthetic(topology(), synthetic) != 0) || hwloc_topology_load(topology()) != 0)
        fail_system("read this machine's topology");

    const CpuSet allowed(hwloc_bitmap_alloc());
    if (hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_THREAD) == 0)
        restrict_to(allowed.get());
}

void Machine::restrict_to(hwloc_const_cpuset_t allowed) {
    if (!hwloc_bitmap_isincluded(cpus(), allowed) && hwloc_topology_restrict(topology(), allowed, 0) != 0)
        fail_system("restrict the topology to the allowed CPUs");
}

std::vector<hwloc_const_cpuset_t> Machine::cpusets(hwloc_obj_type_t type) const {
    std::vector<hwloc_const_cpuset_t> found;
    for (hwloc_obj_t part = nullptr; (part = hwloc_get_next_obj_by_type(topology(), type, part));)
        found.push_back(part->cpuset);

    // Each kind of memory is a NUMA node of its own, so several can have the same CPUs. Keep only the nearest.
    std::multimap<int, hwloc_const_cpuset_t> smallest_first;
    for (const hwloc_const_cpuset_t part : found)
        smallest_first.emplace(hwloc_bitmap_weight(part), part);
    const CpuSet covered(hwloc_bitmap_alloc());
    for (const auto& [cpu_count, part] : smallest_first) {
        if (hwloc_bitmap_isincluded(part, covered.get()))
            std::erase(found, part);
        hwloc_bitmap_or(covered.get(), covered.get(), part);
    }
    return found;
}

std::vector<hwloc_const_cpuset_t> Machine::level(hwloc_obj_type_t type) const {
    const std::vector<hwloc_const_cpuset_t> found = cpusets(type);
    const bool is_upper = type == HWLOC_OBJ_PACKAGE || type == HWLOC_OBJ_NUMANODE || type == HWLOC_OBJ_L3CACHE;
    return found.empty() ? cpusets(is_upper ? HWLOC_OBJ_MACHINE : HWLOC_OBJ_PU) : found;
}

} // namespace cohort::tools
