/// The lifeline: detects the launcher's death in a process that the kernel would not kill along with it.
#pragma once

#include "runtime/job.hpp"

namespace cohort {

/// While `ends` is set, the process exits about a second after its PMIx server has gone. At other times it may be at
/// work in the background, after a job that ended well. A rank that lacks its agent also ends the job if it exits with
/// 0 while this is set. `job` must last as long as the process.
void set_ends_with_launcher(const Job& job, bool ends);

} // namespace cohort
