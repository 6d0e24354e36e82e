/// mpirun's command line: the MPI standard's options, and those of Open MPI and MPICH that people have in scripts.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

/// `words` starts with mpirun's own name. Reads host files and MPIEXEC_TIMEOUT too.
Job parse_command_line(std::span<const std::string> words);

extern const std::string_view usage;

} // namespace cohort::tools
