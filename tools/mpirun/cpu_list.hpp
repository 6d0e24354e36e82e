/// Lists of CPUs that users give by number, in rank files and on the command line.
///
/// A list is text, since only the host that runs the rank can resolve it. Its parts are separated by semicolons:
///
///     0-2,5    cores, counted from 0 in the order of the topology among those that the job may use
///     1:0-2    cores of package 1, counted within it
///     1:*      all of them
///     P0,4     processors, as the operating system numbers them
#pragma once

#include "common/machine.hpp"

#include <string_view>

namespace cohort::tools {

inline constexpr int largest_cpu_number = 65535;

/// The numbers of "0-2,5", in the order given. `what` is for messages.
std::vector<int> parse_numbers(std::string_view what, std::string_view text, int largest);

/// Fails unless the text has the form of a list of CPUs.
void check_cpu_list(std::string_view list);

/// Fails if the machine lacks one of them. With `counts_hwthreads`, numbers stand for hardware threads and not cores.
CpuSet resolve_cpu_list(const Machine& machine, std::string_view list, bool counts_hwthreads);

} // namespace cohort::tools
