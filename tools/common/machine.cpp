#include "common/machine.hpp"

#include "base/error.hpp"
#include "common/text.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <sys/utsname.h>

namespace cohort::tools {
namespace {

/// Version 2 of control groups keeps quota and period in one file, version 1 in two. No limit is "max" or -1.
std::optional<int> quota_of_group(const std::string& folder) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period) &&
        std::ifstream(folder + "/cpu.cfs_quota_us") >> quota && quota > 0)
        std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    if (quota <= 0 || period <= 0)
        return std::nullopt;
    return static_cast<int>((quota + period - 1) / period);
}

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
    if (hwloc_get_cpubind(topology(), allowed.get(), HWLOC_CPUBIND_THREAD) == 0 &&
        !hwloc_bitmap_isincluded(cpus(), allowed.get()) && hwloc_topology_restrict(topology(), allowed.get(), 0) != 0)
        fail_system("restrict the topology to the allowed CPUs");
}

std::vector<hwloc_const_cpuset_t> Machine::parts(hwloc_obj_type_t type) const {
    std::vector<hwloc_const_cpuset_t> found;
    for (hwloc_obj_t part = nullptr; (part = hwloc_get_next_obj_by_type(topology(), type, part));)
        if (!hwloc_bitmap_iszero(part->cpuset))
            found.push_back(part->cpuset);
    return found;
}

std::optional<int> cpu_quota(const std::string& root) {
    std::optional<int> least;
    std::ifstream memberships(root + "/proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(memberships, number, ':') &&
                                                 std::getline(memberships, controllers, ':') &&
                                                 std::getline(memberships, group);) {
        if (!controllers.empty() && std::ranges::count(split(controllers, ","), "cpu") == 0)
            continue;
        // Every ancestor's limit holds too. In a container, the mount's root may be the only one in sight.
        std::string folder = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
        for (const std::string& step : split("./" + group, "/")) {
            folder += "/" + step;
            if (const std::optional<int> quota = quota_of_group(folder))
                least = std::min(*quota, least.value_or(*quota));
        }
    }
    return least;
}

std::string host_name() {
    utsname system{};
    uname(&system);
    return system.nodename;
}

} // namespace cohort::tools
