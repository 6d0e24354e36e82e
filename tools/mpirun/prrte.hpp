/// Hands a job to PRRTE's prterun, in its own options.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// Returns the job's status.
int run_under_prterun(const std::string& prterun, Job job);

/// What PRRTE starts in place of a rank whose output goes to files: mpirun, this option, a directory and the command.
inline constexpr std::string_view wrapper_option = "--as-rank-with-files";
[[noreturn]] void become_rank_with_files(const std::string& directory, std::span<const std::string> command);

} // namespace cohort::tools
