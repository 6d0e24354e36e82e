/// How far the host's PCI devices are from the CPUs that the caller may use.
///
/// hwloc reads every PCI device of the host for this, so it is kept apart from the topology in runtime/hardware.hpp,
/// and made only where there is a choice of devices.
#pragma once

#include <compare>
#include <memory>

struct hwloc_bitmap_s;
struct hwloc_topology;

namespace cohort {

struct PciAddress {
    unsigned domain = 0;
    unsigned bus = 0;
    unsigned device = 0;
    unsigned function = 0;

    auto operator<=>(const PciAddress&) const = default;
};

class DeviceTopology {
public:
    /// This host, as seen from the calling thread.
    DeviceTopology();
    /// The host that hwloc has recorded in an XML file, as seen from a list of CPUs such as "0-3,8".
    DeviceTopology(const char* recording, const char* cpus);

    /// The number of CPUs in the smallest part of the host that holds both the caller and the device. That is the
    /// whole host for an unbound caller, and for a device whose place is not known.
    int distance_to(const PciAddress& address) const;

private:
    std::unique_ptr<hwloc_topology, void (*)(hwloc_topology*)> topology_;
    std::unique_ptr<hwloc_bitmap_s, void (*)(hwloc_bitmap_s*)> cpus_;
};

} // namespace cohort
