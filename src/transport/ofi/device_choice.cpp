#include "transport/ofi/device_choice.hpp"

#include "base/descriptor.hpp"
#include "base/stable_sort.hpp"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

namespace cohort::ofi {
namespace {

/// Which of `count` equal devices a rank takes: the sum of its digits in that base. Consecutive ranks then take turns,
/// and so do those that a launcher has dealt out to one package, whose plain remainders may all be the same.
int turn_of(int local_rank, int count) {
    int sum = 0;
    for (; count > 1 && local_rank > 0; local_rank /= count)
        sum += local_rank % count;
    return sum % count;
}

} // namespace

// /sys/class/net has the same facts, but for the network namespace of whoever mounted it.
Device device_of_interface(const std::string& name) {
    const Descriptor any_socket(socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0));
    const auto ask = [&](auto& answer, std::uint32_t command) {
        ifreq request{};
        name.copy(request.ifr_name, sizeof request.ifr_name - 1);
        answer.cmd = command;
        request.ifr_data = reinterpret_cast<char*>(&answer);
        return ioctl(any_socket.get(), SIOCETHTOOL, &request) == 0;
    };

    Device device{name, std::nullopt};
    ethtool_drvinfo driver{};
    // NOLINTNEXTLINE(bugprone-unchecked-string-to-number-conversion): the kernel has written these numbers.
    if (PciAddress pci; ask(driver, ETHTOOL_GDRVINFO) && std::sscanf(driver.bus_info, "%x:%x:%x.%x", &pci.domain,
                                                                     &pci.bus, &pci.device, &pci.function) == 4)
        device.address = pci;
    const bool makes_up_speed = std::string_view(driver.driver) == "tun";
    if (ethtool_cmd link{}; !makes_up_speed && ask(link, ETHTOOL_GSET))
        if (const std::uint32_t megabits = ethtool_cmd_speed(&link); megabits != std::uint32_t(SPEED_UNKNOWN))
            device.link_speed = std::uint64_t{megabits} * 1'000'000;
    return device;
}

void order_devices(std::vector<Device>& devices, int local_rank, const std::function<DeviceTopology()>& load_topology) {
    const std::uint64_t top_speed = std::ranges::max(devices, {}, &Device::link_speed).link_speed;
    const auto competes = [&](const Device& device) { return device.address && device.link_speed == top_speed; };
    std::optional<DeviceTopology> topology;
    if (std::ranges::count_if(devices, competes) > 1)
        topology = load_topology();
    for (Device& device : devices)
        device.distance = !device.address ? Device::off_bus : topology ? topology->distance_to(*device.address) : 0;

    stable_sort_by(devices,
                   [&](const Device& device) { return std::tuple(top_speed - device.link_speed, device.distance); });
    const auto best =
        std::ranges::count_if(devices, [&](const Device& each) { return each.is_as_good_as(devices[0]); });
    std::rotate(devices.begin(), devices.begin() + turn_of(local_rank, static_cast<int>(best)), devices.begin() + best);
}

} // namespace cohort::ofi
