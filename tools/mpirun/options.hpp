/// mpirun's command line: the MPI standard's options, and those of Open MPI, MPICH and Intel MPI.
#pragma once

#include "mpirun/job.hpp"

#include <span>
#include <string_view>

namespace cohort::tools {

/// `words` starts with mpirun's own name. Reads the files that they name, and MPIEXEC_TIMEOUT.
Job parse_command_line(std::span<const std::string> words);

/// The job of `mpirun --app FILE`, given that file's text.
Job parse_application_file(std::string_view text, const std::string& file_name);

extern const std::string_view usage;

} // namespace cohort::tools
