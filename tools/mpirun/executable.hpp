/// Resolves a command's name to an executable file.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// The path to run for a program, looked for in its --path, its PATH and then in its directory. Fails if there is none.
std::string find_executable(const Program& program);

/// The same for any word of its command. Nothing if there is none.
std::optional<std::string> look_for_executable(const Program& program, const std::string& name);

/// The path of mpirun itself.
std::string own_executable();

/// Where `name` is in a list of folders such as PATH.
std::optional<std::string> search_path(const std::string& name, std::string_view folders);

} // namespace cohort::tools
