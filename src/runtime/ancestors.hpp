/// Finding the launcher among this process's ancestors. The parent may be only a wrapper script or a tool.
#pragma once

#include <string_view>

#include <sys/types.h>

namespace cohort {

/// The nearest ancestor that was not itself started as a rank of the job `job_name`. 0 if it is outside this process's
/// PID namespace.
pid_t find_launcher(std::string_view job_name);

} // namespace cohort
