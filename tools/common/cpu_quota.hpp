/// The limit that a container or a batch system puts on processor time.
#pragma once

#include <optional>
#include <string>

namespace cohort::tools {

/// How many CPUs' worth of time the process's control groups allow, rounded up, if they set a limit.
/// `root` is where /proc and /sys are.
std::optional<int> cpu_quota(const std::string& root = "");

} // namespace cohort::tools
