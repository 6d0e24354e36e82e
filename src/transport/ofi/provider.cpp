#include "transport/ofi/provider.hpp"

#include "base/error.hpp"
#include "base/text.hpp"
#include "registry/settings.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <list>
#include <tuple>

#include <glob.h>
#include <ifaddrs.h>

namespace cohort::ofi {
namespace {

/// The providers that move data in software, the fastest first. Every other one stands for special hardware.
constexpr std::array<std::string_view, 8> software_providers{
    "tcp", "net", "tcp;ofi_rxm", "net;ofi_rxm", "verbs;ofi_rxd", "udp;ofi_rxd", "psm3", "sockets"};

/// Each costs an endpoint, and a host that runs containers can have any number.
constexpr std::size_t most_interfaces = 8;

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

/// Sets FI_UNIVERSE_SIZE while libfabric starts, unless the user has. Jobs that this one spawns must not inherit it.
class UniverseSize {
public:
    explicit UniverseSize(int job_size) {
        // The rxm layer's completion queue has 256 entries for each peer. With libfabric's own 1,024 peers, that is
        // more than some devices have. The least leaves room for other jobs; above the most, memory would go to waste.
        setenv(name, std::to_string(std::clamp(job_size, 64, 1024)).c_str(), /*overwrite=*/0);
    }
    UniverseSize(const UniverseSize&) = delete;
    ~UniverseSize() {
        if (!was_set_)
            unsetenv(name);
    }

private:
    static constexpr const char* name = "FI_UNIVERSE_SIZE";
    const bool was_set_ = std::getenv(name) != nullptr;
};

/// Null if nothing fits.
Owned<fi_info> ask_libfabric(const fi_info& hints) {
    fi_info* found = nullptr;
    const int result = Library::get().get_info(FI_VERSION(1, 14), nullptr, nullptr, 0, &hints, &found);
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

Offer offer_of(const fi_info& info, const ifaddrs* interfaces) {
    Offer offer{duplicate(info), info.domain_attr->name, std::nullopt};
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

/// Asks again for the same device, with reads and writes, and with atomics if it has those too.
void add_rdma(Offer& offer) {
    const fi_info& plain = *offer.info;
    for (const std::uint64_t wanted : {FI_RMA | FI_ATOMIC, FI_RMA}) {
        const Owned<fi_info> hints = requirements(wanted | (plain.caps & (FI_LOCAL_COMM | FI_REMOTE_COMM)));
        std::free(std::exchange(hints->fabric_attr->prov_name, strdup(plain.fabric_attr->prov_name)));
        hints->domain_attr->name = strdup(plain.domain_attr->name);
        const Owned<fi_info> infos = ask_libfabric(*hints);
        for (const fi_info* info = infos.get(); info; info = info->next) {
            if (info->fabric_attr->prov_name == offer.provider() && info->src_addrlen == plain.src_addrlen &&
                std::memcmp(info->src_addr, plain.src_addr, plain.src_addrlen) == 0) {
                offer.info = duplicate(*info);
                return;
            }
        }
    }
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
    const auto* software = std::ranges::find(software_providers, offer.provider());
    return std::tuple(software == software_providers.end() ? -1 : software - software_providers.begin(),
                      !is_loopback(offer), offer.is_private_bridge(),
                      offer.subnet && !offer.subnet->address.is_version_4());
}

/// Whether `offer` may reach a process that the better ones of its provider do not.
bool adds_to(const std::vector<Offer>& better, const Offer& offer, bool job_spans_hosts) {
    const auto covers_it = [&](const Offer& other) {
        return other.interface == offer.interface && other.subnet &&
               (other.subnet->address == offer.subnet->address || !offer.subnet->address.is_version_4());
    };
    return job_spans_hosts && offer.subnet && better.size() < most_interfaces &&
           std::ranges::none_of(better, covers_it);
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
    return std::ranges::count(software_providers, provider()) == 0;
}

std::optional<std::string> active_rdma_device() {
    glob_t ports{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> found(&ports, globfree);
    if (glob("/sys/class/infiniband/*/ports/*/state", 0, nullptr, &ports) == 0)
        for (const char* path : std::span(ports.gl_pathv, ports.gl_pathc))
            if (std::string state; std::getline(std::ifstream(path), state) && state.ends_with("ACTIVE"))
                return split_at(path, "/").at(3);
    return std::nullopt;
}

std::vector<std::vector<Offer>> find_offers(bool job_spans_hosts, int job_size) {
    const UniverseSize universe_size(job_size);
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
    for (std::vector<Offer>& group : groups)
        if (settings().rdma.value_or(group.front().is_for_special_hardware()))
            std::ranges::for_each(group, add_rdma);
    return groups;
}

} // namespace cohort::ofi
