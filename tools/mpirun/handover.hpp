/// Hands a job that spans hosts to Slurm's srun or PRRTE's prterun, in that launcher's own options.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

/// Whether the job names another host, or names none inside a Slurm allocation of several nodes.
bool spans_hosts(const Job& job);

/// Replaces this process with the other launcher, or says what to install.
[[noreturn]] void hand_over(Job job);

/// What PRRTE starts in place of a rank whose output goes to files: mpirun, this option, a directory and the command.
inline constexpr std::string_view wrapper_option = "--as-rank-with-files";
[[noreturn]] void become_rank_with_files(const std::string& directory, std::span<const std::string> command);

} // namespace cohort::tools
