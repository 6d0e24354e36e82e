#include "rma/allocation.hpp"

#include "base/bytes.hpp"
#include "base/error.hpp"

#include <algorithm>
#include <fstream>
#include <limits>
#include <optional>

namespace cohort::rma {
namespace {

/// Nothing if the file is missing or says "max".
std::optional<Count> number_in(const std::string& path) {
    Count number = 0;
    return std::ifstream(path) >> number ? std::optional(number) : std::nullopt;
}

/// From a file whose lines each start with a name and a number.
std::optional<Count> number_in(const std::string& path, std::string_view wanted) {
    std::ifstream file(path);
    Count number = 0;
    for (std::string name; file >> name >> number; file.ignore(std::numeric_limits<std::streamsize>::max(), '\n'))
        if (name == wanted)
            return number;
    return std::nullopt;
}

void check_host(Count bytes, const std::string& root) {
    const std::string path = root + "/proc/meminfo";
    const std::optional<Count> kibibytes = number_in(path, "MemAvailable:");
    if (!kibibytes)
        return;
    const Count available = (*kibibytes + number_in(path, "SwapFree:").value_or(0)) * 1024;
    if (bytes > available)
        fail(MPI_ERR_NO_MEM, "{} bytes are needed on this host, but it has {} available", bytes, available);
}

/// What the two versions of cgroups call the same things.
struct CgroupNames {
    const char* mount;
    const char* limit;
    const char* usage;
    const char* active_cache;
    const char* inactive_cache;
};
constexpr CgroupNames version_1{"/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "/memory.usage_in_bytes",
                                "total_active_file", "total_inactive_file"};
constexpr CgroupNames version_2{"/sys/fs/cgroup", "/memory.max", "/memory.current", "active_file", "inactive_file"};

void check_cgroup(Count bytes, const std::string& folder, const CgroupNames& names) {
    const std::optional<Count> limit = number_in(folder + names.limit);
    if (!limit)
        return;
    Count used = number_in(folder + names.usage).value_or(0);
    if (bytes <= *limit - used)
        return;
    for (const char* cache : {names.active_cache, names.inactive_cache}) // The kernel drops these when it has to.
        used -= std::min(used, number_in(folder + "/memory.stat", cache).value_or(0));
    if (bytes > *limit - used)
        fail(MPI_ERR_NO_MEM,
             "{} bytes are needed on this host, but the cgroup {} has a limit of {}, and uses {} already", bytes,
             folder, *limit, used);
}

void check_cgroups(Count bytes, const std::string& root) {
    std::ifstream memberships(root + "/proc/self/cgroup");
    for (std::string line; std::getline(memberships, line);) { // A number, the controllers and a path, between colons.
        const std::size_t first = line.find(':') + 1;
        const std::size_t second = line.find(':', first);
        const std::string controllers = line.substr(first, second - first);
        if (!controllers.empty() && ("," + controllers + ",").find(",memory,") == std::string::npos)
            continue;
        // Every ancestor's limit holds too. In a container, the mount's root may be the only one in sight.
        const CgroupNames& names = controllers.empty() ? version_2 : version_1;
        const std::string group = line.substr(second + 1) + (line.ends_with('/') ? "" : "/");
        for (std::size_t end = group.find('/'); end != std::string::npos; end = group.find('/', end + 1))
            check_cgroup(bytes, root + names.mount + group.substr(0, end), names);
    }
}

} // namespace

void check_available(Count bytes, const std::string& root) {
    // The check takes longer than making a small window, and a process that cannot get this much will fail anyway.
    constexpr Count always_available = Count{1} << 20;
    if (bytes <= always_available)
        return;
    check_host(bytes, root);
    check_cgroups(bytes, root);
}

PrivateMemory allocate_private(Count bytes, Count alignment) {
    void* start = nullptr;
    if (posix_memalign(&start, std::max(alignment, Count{cache_line}), std::max(bytes, Count{1})) != 0)
        fail(MPI_ERR_NO_MEM, "cannot allocate {} bytes at a multiple of {}", bytes, alignment);
    return PrivateMemory(static_cast<std::byte*>(start));
}

} // namespace cohort::rma
