/// Preloaded into a rank, this makes libfabric's providers as demanding as those for special hardware may be.
///
/// Memory must be registered, bound and enabled, contexts are overwritten, messages and tags are short, calls return
/// FI_EAGAIN at random and completions come out of order. A breach of the man pages ends the process. With
/// FAIL_PAYLOADS set, each tagged send completes with an error; with FAIL_INJECTIONS, each injected message does, and
/// is lost.
#include <rdma/fi_domain.h>
#include <rdma/fi_endpoint.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <map>
#include <random>
#include <span>
#include <vector>

#include <dlfcn.h>

namespace {

constexpr std::size_t largest_message = 50'000;
constexpr std::size_t largest_injection = 56;
constexpr std::size_t most_posted_receives = 8;
constexpr std::uint64_t tag_format = 0xaaaa'aaaa;
constexpr int memory_mode = FI_MR_LOCAL | FI_MR_ENDPOINT;

void require(bool holds, const char* rule) {
    if (holds)
        return;
    std::fprintf(stderr, "broken rule of libfabric: %s\n", rule);
    std::_Exit(3);
}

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

struct Region : fid_mr {
    const char* start;
    std::size_t bytes;
    std::uint64_t access;
    bool is_bound = false;
    bool is_enabled = false;
};

auto& regions_in_use = *new std::map<void*, const Region*>; ///< By the context of an operation.
auto& failed_contexts = *new std::vector<void*>;

Region& region_of(fid* object) {
    return *static_cast<Region*>(reinterpret_cast<fid_mr*>(object));
}

int close_region(fid* object) {
    for (const auto& [context, region] : regions_in_use)
        require(region != &region_of(object), "a region stays open while it is in use");
    delete &region_of(object);
    return 0;
}

int register_region(fid*, const void* start, std::size_t bytes, std::uint64_t access, std::uint64_t, std::uint64_t,
                    std::uint64_t, fid_mr** result, void*) {
    static fi_ops operations{};
    operations.close = close_region;
    operations.bind = [](fid* object, fid* to, std::uint64_t) {
        region_of(object).is_bound = to->fclass == FI_CLASS_EP;
        return 0;
    };
    operations.control = [](fid* object, int command, void*) {
        region_of(object).is_enabled = command == FI_ENABLE && region_of(object).is_bound;
        return 0;
    };
    auto* region = new Region{{}, static_cast<const char*>(start), bytes, access};
    region->fid.ops = &operations;
    region->mem_desc = region;
    *result = region;
    return 0;
}

bool is_refused() {
    static std::minstd_rand random;
    // A payload whose tagged receive is refused goes in packets, and so would escape its failure.
    return !std::getenv("FAIL_PAYLOADS") && random() % 5 == 0;
}

ssize_t start(std::uint64_t access, const void* buffer, std::size_t bytes, void* descriptor, std::uint64_t tag,
              void* context, const std::function<ssize_t()>& pass_on) {
    const auto* region = static_cast<const Region*>(descriptor);
    const auto* first = static_cast<const char*>(buffer);
    require(region && region->is_enabled, "memory is registered, bound and enabled");
    require(first >= region->start && first + bytes <= region->start + region->bytes, "a buffer lies in its region");
    require((region->access & access) != 0, "a region allows the access");
    require(access == FI_RECV || bytes <= largest_message, "a message fits max_msg_size");
    require(tag <= (tag_format | tag_format >> 1), "a tag fits mem_tag_format");
    require(context && !regions_in_use.contains(context), "each operation has a context of its own");
    if (is_refused())
        return -FI_EAGAIN;
    const ssize_t result = pass_on();
    if (result == 0) {
        regions_in_use[context] = region;
        std::memset(context, 0xff, sizeof(fi_context2));
    }
    return result;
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
        if (failed_contexts.empty())
            return original<fi_ops_cq>.readerr(object, entry, flags);
        entry->op_context = failed_contexts.back();
        entry->flags = FI_SEND;
        entry->err = FI_EREMOTEIO;
        regions_in_use.erase(entry->op_context);
        failed_contexts.pop_back();
        return 1;
    };
}

int open_domain(fid_fabric* fabric, fi_info* info, fid_domain** domain, void* context) {
    if (const int result = original<fi_ops_fabric>.domain(fabric, info, domain, context))
        return result;
    take_over((*domain)->mr).reg = register_region;
    fi_ops_domain& openers = take_over((*domain)->ops);
    openers.cq_open = [](fid_domain* owner, fi_cq_attr* attributes, fid_cq** queue, void* user) {
        require(attributes->format == FI_CQ_FORMAT_MSG, "completions have the format that is checked here");
        const int result = original<fi_ops_domain>.cq_open(owner, attributes, queue, user);
        if (result == 0)
            take_over_queue(take_over((*queue)->ops));
        return result;
    };
    openers.endpoint = [](fid_domain* owner, fi_info* wanted, fid_ep** endpoint, void* user) {
        const int result = original<fi_ops_domain>.endpoint(owner, wanted, endpoint, user);
        if (result == 0 && wanted->ep_attr->type == FI_EP_RDM) { // The provider opens others for itself.
            take_over_messages(take_over((*endpoint)->msg));
            take_over_tagged(take_over((*endpoint)->tagged));
        }
        return result;
    };
    return 0;
}

int get_info(std::uint32_t version, const char* node, const char* service, std::uint64_t flags, const fi_info* hints,
             fi_info** found) {
    if ((hints->domain_attr->mr_mode & memory_mode) != memory_mode || (hints->mode & FI_CONTEXT2) == 0)
        return -FI_ENODATA;
    const int result = original_get_info(version, node, service, flags, hints, found);
    for (fi_info* info = result == 0 ? *found : nullptr; info; info = info->next) {
        info->mode |= FI_CONTEXT2;
        info->domain_attr->mr_mode |= memory_mode;
        info->ep_attr->max_msg_size = largest_message;
        info->ep_attr->mem_tag_format = tag_format;
        info->tx_attr->inject_size = largest_injection;
        info->rx_attr->size = most_posted_receives;
    }
    return result;
}

int open_fabric(fi_fabric_attr* attr, fid_fabric** fabric, void* context) {
    const int result = original_open_fabric(attr, fabric, context);
    if (result == 0)
        take_over((*fabric)->ops).domain = open_domain;
    return result;
}

} // namespace

/// This is how Cohort finds libfabric's functions.
void* dlvsym(void* handle, const char* name, const char* version) noexcept {
    void* found = reinterpret_cast<decltype(&dlvsym)>(dlsym(RTLD_NEXT, "dlvsym"))(handle, name, version);
    if (handle == RTLD_NEXT)
        return found; // A sanitizer is starting, and nothing else may be called yet.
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
