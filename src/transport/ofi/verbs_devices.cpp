#include "transport/ofi/verbs_devices.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <fstream>
#include <memory>
#include <span>

#include <dlfcn.h>
#include <glob.h>

namespace cohort::ofi {
namespace {

/// `ibv_device_attr`, as version 1.1 of libibverbs's binary interface fixes it. Cohort builds without that library.
struct alignas(8) DeviceAttributes {
    std::array<std::byte, 132> before_max_cqe;
    int max_cqe;
    std::array<std::byte, 80> before_max_srq;
    int max_srq;
    int max_srq_wr;
    std::array<std::byte, 8> rest;
};
static_assert(sizeof(DeviceAttributes) == 232);

template <typename Function>
Function* find(void* library, const char* name) {
    return reinterpret_cast<Function*>(dlvsym(library, name, "IBVERBS_1.1"));
}

bool file_ends_with(const std::string& path, std::string_view word) {
    std::string line;
    return std::getline(std::ifstream(path), line) && line.ends_with(word);
}

} // namespace

std::vector<std::string> active_rdma_devices() {
    std::vector<std::string> names;
    glob_t ports{};
    const std::unique_ptr<glob_t, void (*)(glob_t*)> found(&ports, globfree);
    if (glob("/sys/class/infiniband/*/ports/*/state", 0, nullptr, &ports) == 0)
        for (const char* path : std::span(ports.gl_pathv, ports.gl_pathc))
            if (file_ends_with(path, "ACTIVE"))
                names.push_back(split_at(path, "/").at(3));
    names.erase(std::unique(names.begin(), names.end()), names.end());
    return names;
}

std::optional<QueueLimits> verbs_queue_limits() {
    std::vector<std::string> names = active_rdma_devices();
    // That is EFA's type. Its provider must be the first to open it, to make it safe for fork().
    std::erase_if(names, [](const std::string& name) {
        return file_ends_with("/sys/class/infiniband/" + name + "/node_type", "unspecified");
    });
    void* library = names.empty() ? nullptr : dlopen("libibverbs.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return std::nullopt;
    const auto list = find<void**(int*)>(library, "ibv_get_device_list");
    const auto free_list = find<void(void**)>(library, "ibv_free_device_list");
    const auto name_of = find<const char*(void*)>(library, "ibv_get_device_name");
    const auto open = find<void*(void*)>(library, "ibv_open_device");
    const auto close = find<int(void*)>(library, "ibv_close_device");
    const auto query = find<int(void*, DeviceAttributes*)>(library, "ibv_query_device");
    if (!list || !free_list || !name_of || !open || !close || !query)
        return std::nullopt;

    int count = 0;
    const std::unique_ptr<void*, void (*)(void**)> devices(list(&count), free_list);
    std::optional<QueueLimits> least;
    for (void* device : std::span(devices.get(), devices ? count : 0)) {
        const bool is_active = std::ranges::count(names, name_of(device)) > 0;
        const std::unique_ptr<void, int (*)(void*)> context(is_active ? open(device) : nullptr, close);
        DeviceAttributes attributes{};
        if (!context || query(context.get(), &attributes) != 0)
            continue;
        const QueueLimits own{attributes.max_cqe, attributes.max_srq > 0 ? attributes.max_srq_wr : 0};
        least = {std::min(own.completion_queue, least.value_or(own).completion_queue),
                 std::min(own.shared_receive_queue, least.value_or(own).shared_receive_queue)};
    }
    return least;
}

} // namespace cohort::ofi
