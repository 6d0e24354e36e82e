/// Runs prterun, and makes up for the ways in which it fails to end a job over a failure that no agent has reported.
///
/// When it loses a host, its status is 0. It waits for a quarter of an hour for a host that has been cut off, and can
/// hang for good after an abort. If a rank fails while others are still being started, it says nothing and lets those
/// run. Its standard error is the only place where any of this shows.
#pragma once

#include <span>
#include <string>

namespace cohort::tools {

inline constexpr std::string_view watcher_option = "--watch-prterun";

/// The work of mpirun with that option. Returns the status that prterun should have had.
int watch_prterun(std::span<const std::string> command);

} // namespace cohort::tools
