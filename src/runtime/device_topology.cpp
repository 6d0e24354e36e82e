#include "runtime/device_topology.hpp"

#include "base/error.hpp"

#include <hwloc.h>

#include <new>

namespace cohort {

DeviceTopology::DeviceTopology() : DeviceTopology(nullptr, nullptr) {}

DeviceTopology::DeviceTopology(const char* recording, const char* cpus)
    : topology_(nullptr, hwloc_topology_destroy), cpus_(hwloc_bitmap_alloc(), hwloc_bitmap_free) {
    hwloc_topology_t topology = nullptr;
    if (!cpus_ || hwloc_topology_init(&topology) != 0)
        throw std::bad_alloc();
    topology_.reset(topology);
    hwloc_topology_set_flags(topology,
                             HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_cache_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_NONE);
    // Asking for the operating system's devices too would make hwloc start the libraries of any GPUs.
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
    if ((recording && hwloc_topology_set_xml(topology, recording) != 0) || hwloc_topology_load(topology) != 0)
        fail_system("load the topology of the host's devices");

    if (cpus ? hwloc_bitmap_list_sscanf(cpus_.get(), cpus) != 0
             : hwloc_get_cpubind(topology, cpus_.get(), HWLOC_CPUBIND_THREAD) != 0)
        fail_system("read the CPU binding");
    // A binding may name CPUs that are offline. One that names no other says nothing about where the caller runs.
    const hwloc_const_cpuset_t all = hwloc_topology_get_topology_cpuset(topology);
    hwloc_bitmap_and(cpus_.get(), cpus_.get(), all);
    if (hwloc_bitmap_iszero(cpus_.get()))
        hwloc_bitmap_copy(cpus_.get(), all);
}

int DeviceTopology::distance_to(const PciAddress& address) const {
    hwloc_topology_t topology = topology_.get();
    hwloc_obj_t device =
        hwloc_get_pcidev_by_busid(topology, address.domain, address.bus, address.device, address.function);
    hwloc_obj_t part = device ? hwloc_get_non_io_ancestor_obj(topology, device) : hwloc_get_root_obj(topology);
    while (part->parent && !hwloc_bitmap_isincluded(cpus_.get(), part->cpuset))
        part = part->parent;
    return hwloc_bitmap_weight(part->cpuset);
}

} // namespace cohort
