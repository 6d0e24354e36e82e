#include "transport/ofi/provider.hpp"

#include "base/error.hpp"
#include "base/stable_sort.hpp"
#include "base/text.hpp"
#include "registry/settings.hpp"
#include "registry/tunables.hpp"
#include "transport/ofi/device_choice.hpp"
#include "transport/ofi/verbs_devices.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <list>
#include <tuple>

#include <ifaddrs.h>

namespace cohort::ofi {
namespace {

/// The best first. One that is not listed is made for a single kind of hardware, as efa, cxi and opx are, and comes
/// before them all.
constexpr std::array<std::string_view, 11> providers{"verbs;ofi_rxm", "ucx",           "psm3",        "tcp",
                                                     "net",           "tcp;ofi_rxm",   "net;ofi_rxm", "verbs;ofi_rxd",
                                                     "udp;ofi_rxd",   "psm3 over TCP", "sockets"};

constexpr int standing_of(std::string_view provider) {
    const auto* found = std::ranges::find(providers, provider);
    return found == providers.end() ? -1 : static_cast<int>(found - providers.begin());
}

/// From this one on, they move data in software.
constexpr int first_in_software = standing_of("tcp");

/// Each costs an endpoint, and a host that runs containers can have any number.
constexpr Count most_interfaces = 8;

Owned<fi_info> requirements(std::uint64_t reach) {
    Owned<fi_info> hints(Library::get().duplicate_info(nullptr));
    if (!hints)
        throw std::bad_alloc();
    hints->caps = FI_MSG | FI_TAGGED | reach;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->control_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode = FI_MR_LOCAL | FI_MR_ENDPOINT | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_VIRT_ADDR;
    // Merely asking the sockets provider makes it look up the host's name, which can take many seconds.
    if (!std::getenv("FI_PROVIDER"))
        hints->fabric_attr->prov_name = strdup("^sockets");
    return hints;
}

/// Null if nothing fits.
Owned<fi_info> ask_libfabric(const fi_info& hints) {
    // Below version 1.18 of the interface, EFA leaves the RDMA of its earlier devices unused. Later versions have
    // longer structures than the headers that Cohort may have been built with.
    const std::uint32_t version = std::min<std::uint32_t>(Library::get().version(), FI_VERSION(1, 18));
    fi_info* found = nullptr;
    const int result = Library::get().get_info(version, nullptr, nullptr, 0, &hints, &found);
    if (result != -FI_ENODATA)
        check(result, "ask libfabric for its providers");
    return Owned<fi_info>(found);
}

std::uint8_t prefix_bits(const IpAddress& mask) {
    int zeros = 0;
    for (std::size_t index = mask.is_version_4() ? 12 : 0; index < mask.bytes.size(); ++index)
        zeros += 8 - std::popcount(mask.bytes[index]);
    return static_cast<std::uint8_t>(128 - zeros);
}

bool uses_ip_addresses(const fi_info& info) {
    return info.addr_format == FI_SOCKADDR || info.addr_format == FI_SOCKADDR_IN || info.addr_format == FI_SOCKADDR_IN6;
}

Owned<fi_info> duplicate(const fi_info& info) {
    Owned<fi_info> copy(Library::get().duplicate_info(&info));
    if (!copy)
        throw std::bad_alloc();
    return copy;
}

int standing_of(const fi_info& info) {
    const std::string_view provider = info.fabric_attr->prov_name;
    if (provider == "psm3") { // Its domain is named after an RDMA device or an IP interface, or lists several.
        const std::vector<std::string> names = split_at(info.domain_attr->name, ":;");
        if (std::ranges::find_first_of(names, active_rdma_devices()) == names.end())
            return standing_of("psm3 over TCP");
    }
    // The rxd layer does everything in software, whichever device carries its datagrams.
    return standing_of(provider.ends_with(";ofi_rxd") && provider != "udp;ofi_rxd" ? "verbs;ofi_rxd" : provider);
}

Offer offer_of(const fi_info& info, const ifaddrs* interfaces) {
    Offer offer{duplicate(info), info.domain_attr->name, std::nullopt};
    offer.standing = standing_of(info);
    if (!uses_ip_addresses(info))
        return offer;
    const std::optional<IpAddress> address = IpAddress::of(static_cast<const sockaddr*>(info.src_addr));
    for (const ifaddrs* interface = interfaces; address && interface; interface = interface->ifa_next) {
        if (IpAddress::of(interface->ifa_addr) == address) {
            offer.interface = interface->ifa_name;
            offer.subnet = {*address, prefix_bits(IpAddress::of(interface->ifa_netmask).value_or(IpAddress{}))};
        }
    }
    return offer;
}

bool is_loopback(const Offer& offer) {
    return offer.subnet && offer.subnet->address.is_loopback();
}

std::list<Offer> all_offers() {
    ifaddrs* list = nullptr;
    if (getifaddrs(&list) != 0)
        fail_system("list the network interfaces");
    const std::unique_ptr<ifaddrs, void (*)(ifaddrs*)> interfaces(list, freeifaddrs);

    std::list<Offer> offers;
    const auto add = [&](std::uint64_t reach, const auto& is_useful) {
        const Owned<fi_info> infos = ask_libfabric(*requirements(reach));
        for (const fi_info* info = infos.get(); info; info = info->next)
            if (Offer offer = offer_of(*info, interfaces.get()); is_useful(offer))
                offers.push_back(std::move(offer));
    };
    // One with no interface would take its address from the host's name.
    add(FI_LOCAL_COMM | FI_REMOTE_COMM,
        [](const Offer& offer) { return offer.subnet || !uses_ip_addresses(*offer.info); });
    // The best providers offer loopback only to a caller that needs no other host.
    add(FI_LOCAL_COMM, is_loopback);

    if (const char* wanted = std::getenv("FI_PROVIDER"); wanted && offers.empty())
        fail(MPI_ERR_OTHER, "FI_PROVIDER is '{}', but libfabric has no such provider of reliable datagrams here",
             wanted);
    if (offers.empty())
        fail(MPI_ERR_OTHER, "libfabric has no provider of reliable datagrams here; is any network interface up?");
    return offers;
}

bool is_same_endpoint(const fi_info& one, const fi_info& other) {
    const auto identity = [](const fi_info& info) {
        return std::array<std::string_view, 3>{info.fabric_attr->prov_name, info.domain_attr->name,
                                               std::string_view(static_cast<char*>(info.src_addr), info.src_addrlen)};
    };
    return identity(one) == identity(other);
}

/// Asks one provider for the same devices with more capabilities, and with the hints that suit it best. Changes nothing
/// and returns false unless it offers them all.
bool try_asking_again(std::vector<Offer>& group, std::uint64_t capabilities) {
    const Offer& first = group.front();
    const Owned<fi_info> hints = requirements(capabilities | FI_LOCAL_COMM | (is_loopback(first) ? 0 : FI_REMOTE_COMM));
    std::free(std::exchange(hints->fabric_attr->prov_name, strdup(first.info->fabric_attr->prov_name)));
    if (first.provider() == "efa") {
        // It reaches its own host through the device too: FI_LOCAL_COMM only adds shared memory, and a second queue to
        // poll. And it caches registrations only for a caller that makes none.
        hints->caps &= ~FI_LOCAL_COMM;
        hints->domain_attr->mr_mode &= ~FI_MR_LOCAL;
    }
    const Owned<fi_info> infos = ask_libfabric(*hints);
    std::vector<Owned<fi_info>> answers;
    for (const Offer& offer : group) {
        const fi_info* info = infos.get();
        while (info && !is_same_endpoint(*info, *offer.info))
            info = info->next;
        if (!info)
            return false;
        answers.push_back(duplicate(*info));
    }
    for (std::size_t index = 0; index < group.size(); ++index)
        group[index].info = std::move(answers[index]);
    return true;
}

/// The first query had to suit every provider. This gets the most out of one: reads and writes, and atomics.
void refine(std::vector<Offer>& group) {
    const bool wants_rdma = settings().rdma.value_or(group.front().is_for_special_hardware());
    if (wants_rdma && (try_asking_again(group, FI_RMA | FI_ATOMIC) || try_asking_again(group, FI_RMA)))
        return;
    if (group.front().provider() == "efa")
        try_asking_again(group, 0);
}

bool is_allowed(const Offer& offer, bool job_spans_hosts) {
    if ((job_spans_hosts && is_loopback(offer)) || (offer.subnet && offer.subnet->address.is_link_local()))
        return false;
    const std::string& wanted = settings().interface;
    if (const std::optional<Subnet> subnet = Subnet::parse(wanted))
        return offer.subnet && subnet->contains(offer.subnet->address);
    return wanted.empty() || wanted == offer.interface || wanted == offer.info->domain_attr->name;
}

/// Lower is better. Among equals libfabric's own order decides.
auto rank_of(const Offer& offer) {
    return std::tuple(offer.standing, !is_loopback(offer), offer.is_private_bridge(),
                      offer.subnet && !offer.subnet->address.is_version_4());
}

/// These take the device nearest to the caller themselves, and opx does so whichever of its domains is opened.
bool picks_own_device(const Offer& offer) {
    return offer.provider() == "opx" || offer.provider() == "ucx" || offer.provider().starts_with("psm");
}

/// Whether `offer` may reach a process, or use a device, that the better ones of its provider do not.
bool adds_to(const std::vector<Offer>& better, const Offer& offer, bool job_spans_hosts) {
    const auto covers_it = [&](const Offer& other) {
        return other.interface == offer.interface &&
               (!offer.subnet || (other.subnet && other.subnet->address == offer.subnet->address) ||
                !offer.subnet->address.is_version_4());
    };
    return job_spans_hosts && !picks_own_device(offer) && std::ranges::none_of(better, covers_it);
}

Device device_of(const Offer& offer) {
    // The kernel knows each port's speed, where the verbs provider gives one for the whole device.
    Device device = offer.subnet ? device_of_interface(offer.interface) : Device{offer.interface, std::nullopt};
    const fid_nic* nic = offer.info->nic;
    if (nic && nic->bus_attr && nic->bus_attr->bus_type == FI_BUS_PCI) {
        const fi_pci_attr& pci = nic->bus_attr->attr.pci;
        device.address = {pci.domain_id, pci.bus_id, pci.device_id, pci.function_id};
    }
    if (nic && nic->link_attr && device.link_speed == 0 && nic->link_attr->state != FI_LINK_DOWN)
        device.link_speed = nic->link_attr->speed;
    return device;
}

int local_rank_of(const Job& job) {
    const std::vector<int>& ranks = job.local_ranks;
    return job.spans_hosts() ? static_cast<int>(std::ranges::lower_bound(ranks, job.rank) - ranks.begin()) : job.rank;
}

/// Puts this rank's own device first, and drops the offers that are not worth an endpoint.
void choose_devices(std::vector<Offer>& group, int local_rank) {
    std::vector<Device> devices;
    const auto device_for = [&](const Offer& offer) {
        return std::ranges::find(devices, offer.interface, &Device::name);
    };
    for (const Offer& offer : group)
        if (rank_of(offer) == rank_of(group.front()) && device_for(offer) == devices.end())
            devices.push_back(device_of(offer));
    // An Ethernet port on another network may lead nowhere, and taking turns would be sure to send some pair that way.
    const auto is_on_first_network = [&](const Offer& offer) {
        const std::optional<Subnet>& first = group.front().subnet;
        return rank_of(offer) != rank_of(group.front()) || !first ||
               (offer.subnet && first->contains(offer.subnet->address));
    };
    const bool takes_turns = group.front().is_for_special_hardware() || std::ranges::all_of(group, is_on_first_network);
    order_devices(devices, takes_turns ? local_rank : 0, [] { return DeviceTopology(); });

    for (Offer& offer : group) {
        const auto device = device_for(offer);
        // What is only a last resort must not pass for an equal of the others.
        offer.distance = device == devices.end() ? Device::off_bus + 1 : device->distance;
        offer.link_speed = device == devices.end() ? 0 : device->link_speed;
    }
    stable_sort_by(group, [&](const Offer& offer) { return std::pair(rank_of(offer), device_for(offer)); });

    // Without IP addresses every device reaches every peer, and more than one serve only as rails.
    const Count rails =
        std::ranges::count_if(devices, [&](const Device& each) { return each.is_as_good_as(devices[0]); });
    const Count most = group.front().subnet ? most_interfaces : std::min(rails, tunables.ofi_rails);
    group.erase(group.begin() + std::min<Count>(most, std::ssize(group)), group.end());
}

[[noreturn]] void fail_for_want_of_interface(const std::list<Offer>& offers, bool job_spans_hosts) {
    std::vector<std::string> present;
    for (const Offer& offer : offers) {
        const std::string item =
            offer.subnet ? fmt::format("{} {}", offer.interface, offer.subnet->address.text()) : offer.interface;
        if (std::ranges::count(present, item) == 0)
            present.push_back(item);
    }
    const std::string& wanted = settings().interface;
    fail(MPI_ERR_OTHER, "no network interface{}{}; libfabric offers {}",
         wanted.empty() ? "" : fmt::format(" that COHORT_INTERFACE={} allows", wanted),
         job_spans_hosts ? " can reach another host" : " is usable", join(present, ", "));
}

} // namespace

bool Offer::is_private_bridge() const {
    return std::ranges::any_of(std::array{"docker", "br-", "virbr", "podman", "cni", "lxcbr", "lxdbr", "vmnet"},
                               [&](const char* prefix) { return interface.starts_with(prefix); });
}

bool Offer::is_for_special_hardware() const {
    return standing < first_in_software;
}

std::optional<std::string> active_rdma_device() {
    const std::vector<std::string> devices = active_rdma_devices();
    return devices.empty() ? std::nullopt : std::optional(devices.front());
}

std::vector<std::vector<Offer>> find_offers(const Job& job, bool job_spans_hosts) {
    std::list<Offer> offers = all_offers();
    offers.sort([](const Offer& one, const Offer& other) { return rank_of(one) < rank_of(other); });

    std::vector<std::vector<Offer>> groups;
    for (Offer& offer : offers) {
        if (!is_allowed(offer, job_spans_hosts))
            continue;
        const auto group =
            std::ranges::find(groups, offer.provider(), [](const auto& members) { return members[0].provider(); });
        if (group == groups.end())
            groups.emplace_back().push_back(std::move(offer));
        else if (adds_to(*group, offer, job_spans_hosts))
            group->push_back(std::move(offer));
    }
    if (groups.empty())
        fail_for_want_of_interface(offers, job_spans_hosts);
    for (std::vector<Offer>& group : groups) {
        if (group.size() > 1)
            choose_devices(group, local_rank_of(job));
        refine(group);
    }
    return groups;
}

} // namespace cohort::ofi
