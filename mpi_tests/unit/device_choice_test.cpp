#include "transport/ofi/device_choice.hpp"

#include "support/catch.hpp"

#include <filesystem>
#include <map>

namespace cohort::ofi {
namespace {

using Names = std::vector<std::string>;

constexpr std::uint64_t gigabit = 1'000'000'000;

struct Host {
    std::string recording; ///< One of those in topologies/, which the build puts beside this program.
    std::vector<Device> devices;

    /// The best devices of a rank, its own first.
    Names choice(const std::string& cpus, int local_rank = 0) const {
        const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(recording + ".xml");
        std::vector<Device> ordered = devices;
        order_devices(ordered, local_rank, [&] { return DeviceTopology(path.c_str(), cpus.c_str()); });
        Names best;
        for (const Device& device : ordered)
            if (device.is_as_good_as(ordered.front()))
                best.push_back(device.name);
        CHECK(best.back() == ordered[best.size() - 1].name);
        return best;
    }
};

/// Each package has eight cores and two fast devices. The first also has the management port.
Host two_packages() {
    return {"two_packages",
            {{"eth0", PciAddress{0, 0x02, 0, 0}, gigabit},
             {"eth4", PciAddress{0, 0x0b, 0, 0}, 10 * gigabit},
             {"eth5", PciAddress{0, 0x0c, 0, 0}, 10 * gigabit},
             {"eth6", PciAddress{0, 0x88, 0, 0}, 10 * gigabit},
             {"eth7", PciAddress{0, 0x89, 0, 0}, 10 * gigabit}}};
}

/// Each board has 24 cores in four packages, and a device.
Host four_boards() {
    return {"four_boards",
            {{"eth0", PciAddress{0, 0x02, 0, 0}, gigabit},
             {"eth2", PciAddress{0, 0x32, 0, 0}, gigabit},
             {"eth4", PciAddress{0, 0x62, 0, 0}, gigabit},
             {"eth6", PciAddress{0, 0x92, 0, 0}, gigabit}}};
}

/// Each blade has two packages of eight cores. The devices are on packages 0, 4 and 6.
Host twelve_blades(std::uint64_t speed_of_infiniband) {
    return {"twelve_blades",
            {{"eth0", PciAddress{0, 1, 0, 0}, gigabit},
             {"eth2", PciAddress{2, 3, 0, 0}, gigabit},
             {"ib0", PciAddress{3, 1, 0, 0}, speed_of_infiniband}}};
}

Names order_without_topology(std::vector<Device> devices, int local_rank) {
    order_devices(devices, local_rank, []() -> DeviceTopology { throw std::logic_error("the topology was loaded"); });
    Names names;
    for (const Device& device : devices)
        names.push_back(device.name);
    return names;
}

} // namespace

TEST_CASE("a rank takes the device of its own board") {
    const Host host = four_boards();
    for (const int core : {0, 23, 24, 50, 71, 72, 95})
        CHECK(host.choice(std::to_string(core), core) == Names{host.devices[core / 24].name});
    CHECK(host.choice("48-71") == Names{"eth4"});
}

TEST_CASE("a rank whose package has no device takes that of its blade, or else any") {
    const Host host = twelve_blades(gigabit);
    CHECK(host.choice("8,200") == Names{"eth0"});
    CHECK(host.choice("40-47") == Names{"eth2"});
    CHECK(host.choice("56") == Names{"ib0"});
    CHECK(host.choice("191", 1) == Names{"eth2", "ib0", "eth0"});
}

TEST_CASE("a far but fast device comes before the management port beside the rank") {
    CHECK(twelve_blades(40 * gigabit).choice("0") == Names{"ib0"});
    Host host = two_packages();
    host.devices.erase(host.devices.begin() + 1, host.devices.begin() + 3);
    CHECK(host.choice("0") == Names{"eth6", "eth7"});
}

TEST_CASE("ranks that are equally near to several devices take them in turn") {
    CHECK(two_packages().choice("0", 0) == Names{"eth4", "eth5"});
    CHECK(two_packages().choice("1", 1) == Names{"eth5", "eth4"});

    const bool deals_out_ranks = GENERATE(false, true);
    std::map<std::string, int> users;
    for (int rank = 0; rank < 16; ++rank) {
        const int core = deals_out_ranks ? rank % 2 * 8 + rank / 2 : rank;
        ++users[two_packages().choice(std::to_string(core), rank).front()];
    }
    CHECK(users == std::map<std::string, int>{{"eth4", 4}, {"eth5", 4}, {"eth6", 4}, {"eth7", 4}});
}

TEST_CASE("a rank that is not bound within one part of the host has no preference") {
    const std::string cpus = GENERATE("0-95", "23-24", "0-1023", "1000");
    CHECK(four_boards().choice(cpus, 2) == Names{"eth4", "eth6", "eth0", "eth2"});
}

TEST_CASE("a device that the topology lacks is as far as any") {
    Host host = four_boards();
    host.devices = {{"new", PciAddress{7, 7, 7, 7}, gigabit}, host.devices[0]};
    CHECK(host.choice("0") == Names{"eth0"});
    CHECK(host.choice("95") == Names{"new", "eth0"});
}

TEST_CASE("the topology is not loaded unless two real devices compete") {
    const Device fast{"ib0", PciAddress{3, 1, 0, 0}, 100 * gigabit};
    const Device slow{"eth0", PciAddress{0, 1, 0, 0}, gigabit};
    const Device overlay{"vxlan0", std::nullopt, 100 * gigabit};
    CHECK(order_without_topology({fast}, 5) == Names{"ib0"});
    CHECK(order_without_topology({slow, overlay, fast}, 1) == Names{"ib0", "vxlan0", "eth0"});
    CHECK(order_without_topology({{"veth0", std::nullopt}, {"veth1", std::nullopt}}, 1) == Names{"veth1", "veth0"});
}

TEST_CASE("loopback is on no bus and has no speed") {
    const Device device = device_of_interface("lo");
    CHECK_FALSE(device.address);
    CHECK(device.link_speed == 0);
}

} // namespace cohort::ofi
