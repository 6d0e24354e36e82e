/// Which of a host's network devices a rank should use: the fastest, and of those the nearest to its cores.
///
/// Speed comes first because crossing to another package costs a fraction of a microsecond, whereas the port beside a
/// rank may be the host's management Ethernet.
#pragma once

#include "runtime/device_topology.hpp"

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace cohort::ofi {

struct Device {
    /// The distance of what is on no bus, such as a tunnel. It exceeds that of any real device.
    static constexpr int off_bus = 1 << 30;

    std::string name;
    std::optional<PciAddress> address;
    std::uint64_t link_speed = 0; ///< In bits a second, or 0 if that is not known.
    int distance = 0;

    bool is_as_good_as(const Device& other) const {
        return link_speed == other.link_speed && distance == other.distance;
    }
};

/// What the kernel says of an IP interface.
Device device_of_interface(const std::string& name);

/// Sets the distances, and puts the best devices first, beginning with the one that falls to `local_rank`. Loads the
/// topology only if that can change which are the best.
void order_devices(std::vector<Device>& devices, int local_rank, const std::function<DeviceTopology()>& load_topology);

} // namespace cohort::ofi
