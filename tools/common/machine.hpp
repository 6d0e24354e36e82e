/// The processors of this machine that the calling process may use.
#pragma once

#include <hwloc.h>

#include <memory>
#include <string>
#include <vector>

namespace cohort::tools {

struct FreeCpuSet {
    void operator()(hwloc_cpuset_t cpus) const { hwloc_bitmap_free(cpus); }
};
using CpuSet = std::unique_ptr<hwloc_bitmap_s, FreeCpuSet>;

/// As in "0-3,8".
std::string to_text(hwloc_const_cpuset_t cpus);

/// The topology, restricted to the process's affinity. It has no I/O devices, which take most of the time to discover.
class Machine {
public:
    /// This machine, or a synthetic hwloc topology such as "package:2 core:4 pu:2".
    explicit Machine(const char* synthetic = nullptr);

    hwloc_topology_t topology() const { return topology_.get(); }
    hwloc_const_cpuset_t cpus() const { return hwloc_get_root_obj(topology())->cpuset; }

    /// The CPU set of each hwloc object of this type, leaving out those whose CPUs smaller ones cover.
    std::vector<hwloc_const_cpuset_t> cpusets(hwloc_obj_type_t type) const;
    /// The same, but never empty. Virtual machines may lack a level: a missing package, NUMA node or L3 cache counts as
    /// the whole machine, and a missing lower level as one object for each CPU.
    std::vector<hwloc_const_cpuset_t> level(hwloc_obj_type_t type) const;

    /// Forgets all other CPUs. The sets that were returned before become invalid.
    void restrict_to(hwloc_const_cpuset_t allowed);

private:
    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology_t)> topology_{nullptr, hwloc_topology_destroy};
};

} // namespace cohort::tools
