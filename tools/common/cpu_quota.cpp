#include "common/cpu_quota.hpp"

#include "base/text.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>

namespace cohort::tools {
namespace {

/// Version 2 of control groups keeps quota and period in one file, version 1 in two. No limit is "max" or -1.
std::optional<int> quota_of_group(const std::string& folder) {
    std::int64_t quota = 0;
    std::int64_t period = 0;
    if (!(std::ifstream(folder + "/cpu.max") >> quota >> period) &&
        std::ifstream(folder + "/cpu.cfs_quota_us") >> quota && quota > 0)
        std::ifstream(folder + "/cpu.cfs_period_us") >> period;
    if (quota <= 0 || period <= 0)
        return std::nullopt;
    return static_cast<int>((quota + period - 1) / period);
}

} // namespace

std::optional<int> cpu_quota(const std::string& root) {
    std::optional<int> least;
    std::ifstream memberships(root + "/proc/self/cgroup");
    for (std::string number, controllers, group; std::getline(memberships, number, ':') &&
                                                 std::getline(memberships, controllers, ':') &&
                                                 std::getline(memberships, group);) {
        if (!controllers.empty() && std::ranges::count(split_at(controllers, ","), "cpu") == 0)
            continue;
        // Every ancestor's limit holds too. In a container, only the mount's root may be visible.
        std::string folder = root + (controllers.empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
        for (const std::string& step : split_at("./" + group, "/")) {
            folder += "/" + step;
            if (const std::optional<int> quota = quota_of_group(folder))
                least = std::min(*quota, least.value_or(*quota));
        }
    }
    return least;
}

} // namespace cohort::tools
