/// Errors for exhausted resource limits: memory, descriptors and processes. Each error names the limit to raise.
#pragma once

#include <string>
#include <string_view>

#include <sys/types.h>

namespace cohort {

/// For an errno that one of this process's limits can cause, those limits, as in " (ulimit -n is 64)". Otherwise empty.
std::string relevant_limits(int error_number);

/// Throws an Error for a thread or a process that could not be started.
[[noreturn]] void fail_to_start(std::string_view what);

/// Adds `count` to the soft limit on open files, as far as the hard one allows, so that the program keeps its own
/// share.
void raise_descriptor_limit(int count);

/// Whether so many more can be opened. If not, errno says why.
bool has_descriptors(int count);

/// Throws unless `count` more can be opened. Call it before starting a library that would crash, exit or report a
/// misleading error without them.
void require_descriptors(std::string_view action, int count);

/// How many processors a process may run on. All that are online if it is 0, or has gone.
int processors_of(pid_t process);

} // namespace cohort
