/// Preloaded into a rank, this makes libfabric's providers as demanding as those for special hardware may be.
///
/// Memory must be registered, bound and enabled, contexts are overwritten, messages and tags are short, atomics take
/// one element, calls return FI_EAGAIN at random and completions come out of order. A breach of the man pages ends the
/// process. With FAIL_PAYLOADS set, each tagged send completes with an error; with FAIL_INJECTIONS, each injected
/// message does, and is lost. With REPORT_USE, it prints which devices and kinds of operation are used.
///
/// In a disguise it has four devices, of which the third is down, and long addresses that are not IP's.
#include "disguises.hpp"

#include <rdma/fi_atomic.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_rma.h>
#include <rdma/fi_tagged.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <dlfcn.h>
#include <netinet/in.h>

namespace {

constexpr std::size_t largest_message = 50'000;
constexpr std::size_t largest_injection = 56;
constexpr std::size_t most_posted_receives = 8;
constexpr std::uint64_t tag_format = 0xaaaa'aaaa;
constexpr std::size_t address_length = 100;
constexpr int device_count = 4;

/// A key from the provider holds the start of its region in these bits, for an origin to turn addresses into offsets.
constexpr std::uint64_t start_in_key = (std::uint64_t{1} << 48) - 1;

void require(bool holds, const char* rule) {
    if (holds)
        return;
    std::fprintf(stderr, "broken rule of libfabric: %s\n", rule);
    std::_Exit(3);
}

void report(const std::string& use) {
    static auto& reported = *new std::set<std::string>;
    if (std::getenv("REPORT_USE") && reported.insert(use).second)
        std::fprintf(stderr, "uses %s\n", use.c_str());
}

bool demands(int memory_mode) {
    return (disguise().memory_mode & memory_mode) != 0;
}

bool is_disguised() {
    return !disguise().name.empty();
}

fi_info* behind_disguise = nullptr;
decltype(&fi_dupinfo) duplicate_info = nullptr;
decltype(&fi_freeinfo) free_info = nullptr;
decltype(&fi_getinfo) original_get_info = nullptr;
decltype(&fi_fabric) original_open_fabric = nullptr;

/// The provider's own table of each type. A process uses one provider.
template <typename Table>
Table original;

/// Gives an object a table that may be changed.
template <typename Table>
Table& take_over(Table*& table) {
    static Table changed;
    std::memcpy(&original<Table>, table, std::min(table->size, sizeof(Table)));
    changed = original<Table>;
    return *(table = &changed);
}

// Memory regions.

struct Region : fid_mr {
    const char* start;
    std::size_t bytes;
    std::uint64_t access;
    fid_mr* exposed = nullptr; ///< The provider's own, if peers have access.
    bool is_bound = false;
    bool is_enabled = false;

    void enable() {
        is_enabled = true;
        key = exposed ? fi_mr_key(exposed) : FI_KEY_NOTAVAIL;
    }
};

auto& regions_in_use = *new std::multimap<void*, const Region*>; ///< By the context of an operation.
auto& failed_contexts = *new std::vector<void*>;

Region& region_of(fid* object) {
    return *static_cast<Region*>(reinterpret_cast<fid_mr*>(object));
}

int close_region(fid* object) {
    for (const auto& [context, region] : regions_in_use)
        require(region != &region_of(object), "a region stays open while it is in use");
    const int result = region_of(object).exposed ? fi_close(&region_of(object).exposed->fid) : 0;
    delete &region_of(object);
    return result;
}

int register_region(fid* domain, const void* start, std::size_t bytes, std::uint64_t access, std::uint64_t offset,
                    std::uint64_t key, std::uint64_t flags, fid_mr** result, void*) {
    static fi_ops operations{};
    operations.close = close_region;
    operations.bind = [](fid* object, fid* to, std::uint64_t) {
        require(demands(FI_MR_ENDPOINT), "a region is bound only if the provider asks for that");
        region_of(object).is_bound = to->fclass == FI_CLASS_EP;
        return 0;
    };
    operations.control = [](fid* object, int command, void*) {
        require(command == FI_ENABLE && region_of(object).is_bound, "a region is bound before it is enabled");
        region_of(object).enable();
        return 0;
    };
    if (disguise().refuses_cache_flag && flags == std::uint64_t{1} << 60)
        return -FI_EBADFLAGS;
    require(offset == 0 && flags == 0, "a registration has no offset, and no flag of another provider");
    fid_mr* exposed = nullptr;
    if ((access & (FI_REMOTE_READ | FI_REMOTE_WRITE)) != 0) {
        static std::uint64_t serial = 0;
        if (demands(FI_MR_PROV_KEY))
            key = (++serial * (start_in_key + 1)) | reinterpret_cast<std::uintptr_t>(start);
        if (const int error = original<fi_ops_mr>.reg(domain, start, bytes, access, 0, key, 0, &exposed, nullptr))
            return error;
    }
    auto* region = new Region{{}, static_cast<const char*>(start), bytes, access, exposed};
    region->fid.ops = &operations;
    region->mem_desc = region;
    region->key = FI_KEY_NOTAVAIL;
    if (!demands(FI_MR_ENDPOINT))
        region->enable();
    *result = region;
    return 0;
}

// Operations.

bool is_refused() {
    static std::minstd_rand random;
    // A payload whose tagged receive is refused goes in packets, and so would escape its failure.
    return !std::getenv("FAIL_PAYLOADS") && random() % 5 == 0;
}

/// Local memory of an operation.
struct Use {
    std::uint64_t access;
    const void* buffer;
    std::size_t bytes;
    void* descriptor;
};

void check(const Use& use) {
    require(use.access == FI_RECV || use.bytes <= largest_message, "a message fits max_msg_size");
    const auto* region = static_cast<const Region*>(use.descriptor);
    if (!region && !demands(FI_MR_LOCAL))
        return;
    const auto* first = static_cast<const char*>(use.buffer);
    require(region && region->is_enabled, "memory is registered, bound and enabled");
    require(first >= region->start && first + use.bytes <= region->start + region->bytes,
            "a buffer lies in its region");
    require((region->access & use.access) != 0, "a region allows the access");
}

ssize_t start(const std::vector<Use>& uses, void* context, const std::function<ssize_t()>& pass_on) {
    std::ranges::for_each(uses, check);
    require(context && !regions_in_use.contains(context), "each operation has a context of its own");
    if (is_refused())
        return -FI_EAGAIN;
    const ssize_t result = pass_on();
    if (result == 0) {
        for (const Use& use : uses)
            regions_in_use.emplace(context, static_cast<const Region*>(use.descriptor));
        std::memset(context, 0xff, sizeof(fi_context2));
    }
    return result;
}

ssize_t start(std::uint64_t access, const void* buffer, std::size_t bytes, void* descriptor, std::uint64_t tag,
              void* context, const std::function<ssize_t()>& pass_on) {
    require(tag <= (tag_format | tag_format >> 1), "a tag fits mem_tag_format");
    return start({{access, buffer, bytes, descriptor}}, context, pass_on);
}

void take_over_messages(fi_ops_msg& messages) {
    messages = {}; // A call that is not checked here must not pass unnoticed.
    messages.inject = [](fid_ep* endpoint, const void* buffer, std::size_t bytes, fi_addr_t to) -> ssize_t {
        require(bytes <= largest_injection, "an injected message fits inject_size");
        if (std::getenv("FAIL_INJECTIONS")) {
            failed_contexts.push_back(nullptr);
            return 0;
        }
        return is_refused() ? -FI_EAGAIN : original<fi_ops_msg>.inject(endpoint, buffer, bytes, to);
    };
    messages.send = [](fid_ep* endpoint, const void* buffer, std::size_t bytes, void* descriptor, fi_addr_t to,
                       void* context) {
        return start(FI_SEND, buffer, bytes, descriptor, 0, context,
                     [&] { return original<fi_ops_msg>.send(endpoint, buffer, bytes, nullptr, to, context); });
    };
    messages.recv = [](fid_ep* endpoint, void* buffer, std::size_t bytes, void* descriptor, fi_addr_t from,
                       void* context) {
        return start(FI_RECV, buffer, bytes, descriptor, 0, context,
                     [&] { return original<fi_ops_msg>.recv(endpoint, buffer, bytes, nullptr, from, context); });
    };
}

void take_over_tagged(fi_ops_tagged& tagged) {
    tagged = {};
    tagged.send = [](fid_ep* endpoint, const void* buffer, std::size_t bytes, void* descriptor, fi_addr_t to,
                     std::uint64_t tag, void* context) {
        return start(FI_SEND, buffer, bytes, descriptor, tag, context, [&]() -> ssize_t {
            if (!std::getenv("FAIL_PAYLOADS"))
                return original<fi_ops_tagged>.send(endpoint, buffer, bytes, nullptr, to, tag, context);
            failed_contexts.push_back(context);
            return 0;
        });
    };
    tagged.recv = [](fid_ep* endpoint, void* buffer, std::size_t bytes, void* descriptor, fi_addr_t from,
                     std::uint64_t tag, std::uint64_t ignored, void* context) {
        return start(FI_RECV, buffer, bytes, descriptor, tag, context, [&] {
            return original<fi_ops_tagged>.recv(endpoint, buffer, bytes, nullptr, from, tag, ignored, context);
        });
    };
}

/// The provider underneath counts from the start of a region.
std::uint64_t offset_of(std::uint64_t address, std::uint64_t key) {
    require(key != FI_KEY_NOTAVAIL, "a key is read after its region has been enabled");
    const std::uint64_t start = demands(FI_MR_VIRT_ADDR) ? key & start_in_key : 0;
    require(address - start < std::uint64_t{1} << 36, "a remote address is virtual just if FI_MR_VIRT_ADDR says so");
    return address - start;
}

ssize_t transfer(std::uint64_t access, fid_ep* endpoint, fi_msg_rma message, std::uint64_t flags) {
    report(access == FI_READ ? "reads" : "writes");
    require(message.iov_count == 1 && message.rma_iov_count == 1, "a transfer keeps to iov_limit and rma_iov_limit");
    require(access == FI_READ || (flags & FI_DELIVERY_COMPLETE) != 0, "a write that must arrive asks for that");
    const iovec& local = *message.msg_iov;
    fi_rma_iov remote = *message.rma_iov;
    require(local.iov_len == remote.len, "both ends of a transfer are equally long");
    remote.addr = offset_of(remote.addr, remote.key);
    message.rma_iov = &remote;
    void** const descriptors = std::exchange(message.desc, nullptr);
    return start({{access, local.iov_base, local.iov_len, descriptors ? *descriptors : nullptr}}, message.context, [&] {
        return (access == FI_READ ? original<fi_ops_rma>.readmsg : original<fi_ops_rma>.writemsg)(endpoint, &message,
                                                                                                  flags);
    });
}

void take_over_transfers(fi_ops_rma& transfers) {
    transfers = {};
    transfers.readmsg = [](fid_ep* endpoint, const fi_msg_rma* message, std::uint64_t flags) {
        return transfer(FI_READ, endpoint, *message, flags);
    };
    transfers.writemsg = [](fid_ep* endpoint, const fi_msg_rma* message, std::uint64_t flags) {
        return transfer(FI_WRITE, endpoint, *message, flags);
    };
}

int query_atomic(fid_domain* domain, fi_datatype type, fi_op op, fi_atomic_attr* limits, std::uint64_t form) {
    if (op == FI_PROD)
        return -FI_EOPNOTSUPP;
    const int result = original<fi_ops_domain>.query_atomic(domain, type, op, limits, form);
    limits->count = 1;
    return result;
}

fid_domain* any_domain = nullptr;

/// An atomic's further buffer: for its result, or for the value to compare with.
struct Operand {
    std::uint64_t access;
    const fi_ioc* elements;
    void** descriptors;
    std::size_t count;
};

ssize_t start_atomic(std::uint64_t form, fi_msg_atomic message, std::vector<Operand> operands,
                     const std::function<ssize_t(const fi_msg_atomic*)>& pass_on) {
    report("atomics");
    fi_atomic_attr limits{};
    require(query_atomic(any_domain, message.datatype, message.op, &limits, form) == 0, "an atomic is supported");
    fi_rma_ioc remote = *message.rma_iov;
    require(message.rma_iov_count == 1 && remote.count == 1, "an atomic has no more elements than are supported");
    const std::uint64_t start_of_region = demands(FI_MR_PROV_KEY) ? remote.key & start_in_key : 0;
    remote.addr = offset_of(remote.addr, remote.key);
    require(start_of_region == 0 || (start_of_region + remote.addr) % limits.size == 0, "an atomic is aligned");
    message.rma_iov = &remote;

    void** const descriptors = std::exchange(message.desc, nullptr);
    if (message.op != FI_ATOMIC_READ)
        operands.push_back({FI_WRITE, message.msg_iov, descriptors, message.iov_count});
    std::vector<Use> uses;
    for (const auto& [access, elements, own, count] : operands) {
        require(count == 1 && elements->count == 1, "an atomic's buffers are as long as its target");
        require(reinterpret_cast<std::uintptr_t>(elements->addr) % limits.size == 0, "an atomic's buffers are aligned");
        uses.push_back({access, elements->addr, limits.size, own ? *own : nullptr});
    }
    return start(uses, message.context, [&] { return pass_on(&message); });
}

void take_over_atomics(fi_ops_atomic& atomics) {
    atomics = {};
    atomics.writemsg = [](fid_ep* endpoint, const fi_msg_atomic* message, std::uint64_t flags) {
        require((flags & FI_DELIVERY_COMPLETE) != 0, "an atomic that must arrive asks for that");
        return start_atomic(0, *message, {}, [&](const fi_msg_atomic* checked) {
            return original<fi_ops_atomic>.writemsg(endpoint, checked, flags);
        });
    };
    atomics.readwritemsg = [](fid_ep* endpoint, const fi_msg_atomic* message, fi_ioc* result, void** descriptors,
                              std::size_t count, std::uint64_t flags) {
        return start_atomic(
            FI_FETCH_ATOMIC, *message, {{FI_READ, result, descriptors, count}}, [&](const fi_msg_atomic* checked) {
                return original<fi_ops_atomic>.readwritemsg(endpoint, checked, result, nullptr, count, flags);
            });
    };
    atomics.compwritemsg = [](fid_ep* endpoint, const fi_msg_atomic* message, const fi_ioc* expected,
                              void** expected_descriptors, std::size_t expected_count, fi_ioc* result,
                              void** descriptors, std::size_t count, std::uint64_t flags) {
        return start_atomic(
            FI_COMPARE_ATOMIC, *message,
            {{FI_WRITE, expected, expected_descriptors, expected_count}, {FI_READ, result, descriptors, count}},
            [&](const fi_msg_atomic* checked) {
                return original<fi_ops_atomic>.compwritemsg(endpoint, checked, expected, nullptr, expected_count,
                                                            result, nullptr, count, flags);
            });
    };
}

// Completions.

ssize_t complete(void* entries, ssize_t count) {
    const std::span done(static_cast<fi_cq_msg_entry*>(entries), std::max<ssize_t>(count, 0));
    for (const fi_cq_msg_entry& entry : done)
        regions_in_use.erase(entry.op_context);
    std::ranges::reverse(done);
    return count;
}

void take_over_queue(fi_ops_cq& queue) {
    queue.read = [](fid_cq* object, void* entries, std::size_t most) -> ssize_t {
        return failed_contexts.empty() ? complete(entries, original<fi_ops_cq>.read(object, entries, most))
                                       : -FI_EAVAIL;
    };
    queue.readerr = [](fid_cq* object, fi_cq_err_entry* entry, std::uint64_t flags) -> ssize_t {
        if (failed_contexts.empty()) {
            const ssize_t count = original<fi_ops_cq>.readerr(object, entry, flags);
            if (count == 1)
                regions_in_use.erase(entry->op_context);
            return count;
        }
        entry->op_context = failed_contexts.back();
        entry->flags = FI_SEND;
        entry->err = FI_EREMOTEIO;
        regions_in_use.erase(entry->op_context);
        failed_contexts.pop_back();
        return 1;
    };
}

int open_queue(fid_domain* domain, fi_cq_attr* wanted, fid_cq** queue, void* context) {
    require(wanted->format == FI_CQ_FORMAT_MSG, "completions have the format that is checked here");
    fi_cq_attr attributes = *wanted;
    if (disguise().wait == Disguise::Wait::nothing)
        attributes.wait_obj = FI_WAIT_NONE; // Only FI_GETWAIT will tell.
    const int result = original<fi_ops_domain>.cq_open(domain, &attributes, queue, context);
    if (result == 0)
        take_over_queue(take_over((*queue)->ops));
    return result;
}

// Addresses. A long one ends with the provider's own, so that it is of no use if it has been cut short.

constexpr std::size_t padding = address_length - sizeof(sockaddr_in);

int get_long_name(fid* endpoint, void* name, std::size_t* length) {
    if (std::exchange(*length, address_length) < address_length)
        return -FI_ETOOSMALL;
    std::memset(name, 0, padding);
    std::size_t own_length = sizeof(sockaddr_in);
    return original<fi_ops_cm>.getname(endpoint, static_cast<char*>(name) + padding, &own_length);
}

int open_address_vector(fid_domain* domain, fi_av_attr* attributes, fid_av** vector, void* context) {
    if (const int result = original<fi_ops_domain>.av_open(domain, attributes, vector, context))
        return result;
    take_over((*vector)->ops).insert = [](fid_av* object, const void* name, std::size_t count, fi_addr_t* addresses,
                                          std::uint64_t flags, void* user) {
        require(count == 1, "addresses are inserted in the way that is checked here");
        return original<fi_ops_av>.insert(object, static_cast<const char*>(name) + padding, 1, addresses, flags, user);
    };
    return 0;
}

// Opening.

/// The provider underneath must not act on the modes that only this one has.
std::shared_ptr<fi_info> real_info(const fi_info& info) {
    std::shared_ptr<fi_info> real(duplicate_info(is_disguised() ? behind_disguise : &info), free_info);
    real->domain_attr->mr_mode = 0;
    return real;
}

int open_endpoint(fid_domain* domain, fi_info* info, fid_ep** result, void* context) {
    if (info->ep_attr->type != FI_EP_RDM) // The provider opens others for itself.
        return original<fi_ops_domain>.endpoint(domain, info, result, context);
    const int error = original<fi_ops_domain>.endpoint(domain, real_info(*info).get(), result, context);
    if (error != 0)
        return error;
    fid_ep& endpoint = **result;
    take_over_messages(take_over(endpoint.msg));
    take_over_tagged(take_over(endpoint.tagged));
    if ((info->caps & FI_RMA) != 0)
        take_over_transfers(take_over(endpoint.rma));
    else
        endpoint.rma = nullptr;
    if ((info->caps & FI_ATOMIC) != 0)
        take_over_atomics(take_over(endpoint.atomic));
    else
        endpoint.atomic = nullptr;
    if (is_disguised())
        take_over(endpoint.cm).getname = get_long_name;
    return 0;
}

int open_domain(fid_fabric* fabric, fi_info* info, fid_domain** domain, void* context) {
    report(info->domain_attr->name);
    require((info->domain_attr->mr_mode & disguise().optional_memory_mode) == 0, "the provider's cache is left on");
    require(!disguise().shares_memory || (info->caps & FI_LOCAL_COMM) == 0, "the provider's shared memory is left off");
    require(!disguise().picks_own_device || !any_domain, "a provider that picks its own device is opened once");
    if (const int result = original<fi_ops_fabric>.domain(fabric, real_info(*info).get(), domain, context))
        return result;
    any_domain = *domain;
    take_over((*domain)->mr).reg = register_region;
    fi_ops_domain& openers = take_over((*domain)->ops);
    openers.cq_open = open_queue;
    openers.endpoint = open_endpoint;
    openers.query_atomic = disguise().has_atomic_query ? query_atomic : nullptr;
    if (is_disguised())
        openers.av_open = open_address_vector;
    return 0;
}

int open_fabric(fi_fabric_attr* attributes, fid_fabric** fabric, void* context) {
    if (const int result =
            original_open_fabric(is_disguised() ? behind_disguise->fabric_attr : attributes, fabric, context))
        return result;
    fi_ops_fabric& operations = take_over((*fabric)->ops);
    operations.domain = open_domain;
    if (disguise().wait != Disguise::Wait::descriptor)
        operations.trywait = [](fid_fabric*, fid**, int) {
            require(false, "nothing waits on a descriptor that arrivals do not signal");
            return 0;
        };
    return 0;
}

// Offers.

void replace(char*& text, const std::string& value) {
    std::free(std::exchange(text, strdup(value.c_str())));
}

/// The rxm layer over TCP has everything that a disguise needs. Prefers an interface that leads to other hosts.
fi_info* find_provider_to_disguise(std::uint32_t version) {
    fi_info* hints = duplicate_info(nullptr);
    hints->caps = FI_MSG | FI_TAGGED | FI_RMA | FI_ATOMIC;
    hints->addr_format = FI_SOCKADDR_IN;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    replace(hints->fabric_attr->prov_name, "tcp;ofi_rxm");
    fi_info* found = nullptr;
    require(original_get_info(version, nullptr, nullptr, 0, hints, &found) == 0, "there is a provider to disguise");
    free_info(hints);
    return found;
}

/// Stands for the provider's own description of a device, which libfabric copies and frees through its table.
fid_nic* describe_device(int index) {
    static fi_ops operations{};
    static std::array<fid_nic, device_count> devices{};
    static std::array<fi_bus_attr, device_count> buses{};
    static std::array<fi_link_attr, device_count> links{};
    operations.size = sizeof operations;
    operations.close = [](fid*) { return 0; };
    operations.control = [](fid* object, int, void* copy) {
        *static_cast<fid**>(copy) = object;
        return 0;
    };
    constexpr std::array<std::uint8_t, device_count> in_two_packages_xml{0x88, 0x0b, 0x0c, 0x89};
    buses[index].bus_type = FI_BUS_PCI;
    buses[index].attr.pci.bus_id = in_two_packages_xml[index];
    links[index].speed = 200'000'000'000;
    links[index].state = index == 2 ? FI_LINK_DOWN : FI_LINK_UP;
    devices[index] = {{FI_CLASS_NIC, nullptr, &operations}, nullptr, &buses[index], &links[index], nullptr};
    return &devices[index];
}

int offer_devices(std::uint32_t version, const fi_info& hints, fi_info** found) {
    if (!behind_disguise)
        behind_disguise = find_provider_to_disguise(version);
    const std::string name(disguise().name);
    *found = nullptr;
    for (int index = device_count; index-- > 0;) {
        fi_info* info = duplicate_info(behind_disguise);
        info->next = std::exchange(*found, info);
        info->caps = hints.caps;
        info->addr_format = FI_ADDR_EFA;
        if (disguise().has_atomics_in_device)
            info->ep_attr->protocol = FI_PROTO_UNSPEC;
        replace(info->fabric_attr->prov_name, name);
        replace(info->domain_attr->name, name + "_" + std::to_string(index));
        if (info->nic)
            fi_close(&info->nic->fid);
        info->nic = describe_device(index);
    }
    return 0;
}

int get_info(std::uint32_t version, const char* node, const char* service, std::uint64_t flags, const fi_info* hints,
             fi_info** found) {
    const int offered = hints->domain_attr->mr_mode;
    if ((offered & disguise().memory_mode) != disguise().memory_mode || (hints->mode & FI_CONTEXT2) == 0 ||
        hints->domain_attr->data_progress != FI_PROGRESS_MANUAL)
        return -FI_ENODATA;
    const int result = is_disguised() ? offer_devices(version, *hints, found)
                                      : original_get_info(version, node, service, flags, hints, found);
    for (fi_info* info = result == 0 ? *found : nullptr; info; info = info->next) {
        info->mode |= FI_CONTEXT2;
        info->domain_attr->mr_mode = disguise().memory_mode | (offered & disguise().optional_memory_mode);
        info->ep_attr->max_msg_size = largest_message;
        info->ep_attr->mem_tag_format = tag_format;
        info->tx_attr->inject_size = largest_injection;
        info->rx_attr->size = most_posted_receives;
    }
    return result;
}

} // namespace

/// This is how Cohort finds libfabric's functions.
void* dlvsym(void* handle, const char* name, const char* version) noexcept {
    void* found = reinterpret_cast<decltype(&dlvsym)>(dlsym(RTLD_NEXT, "dlvsym"))(handle, name, version);
    if (handle == RTLD_NEXT)
        return found; // A sanitizer is starting, and nothing else may be called yet.
    if (std::strcmp(name, "fi_dupinfo") == 0)
        duplicate_info = reinterpret_cast<decltype(&fi_dupinfo)>(found);
    if (std::strcmp(name, "fi_freeinfo") == 0)
        free_info = reinterpret_cast<decltype(&fi_freeinfo)>(found);
    if (std::strcmp(name, "fi_getinfo") == 0) {
        original_get_info = reinterpret_cast<decltype(&fi_getinfo)>(found);
        return reinterpret_cast<void*>(get_info);
    }
    if (std::strcmp(name, "fi_fabric") == 0) {
        original_open_fabric = reinterpret_cast<decltype(&fi_fabric)>(found);
        return reinterpret_cast<void*>(open_fabric);
    }
    return found;
}
