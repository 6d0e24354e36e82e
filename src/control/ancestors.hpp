/// Finding the launcher among this process's ancestors. The parent may be only a wrapper script or a tool.
#pragma once

#include <string_view>
#include <vector>

#include <sys/types.h>

namespace cohort {

/// 0 if `process` has gone, or its parent is outside this process's PID namespace.
pid_t parent_of(pid_t process);

/// The ancestors that were started as a rank of the job `job_name` or by one, from the parent on.
std::vector<pid_t> ancestors_in_job(std::string_view job_name);

/// The nearest ancestor that was not itself started as a rank of the job `job_name`. 0 if it is outside this process's
/// PID namespace.
pid_t find_launcher(std::string_view job_name);

} // namespace cohort
