/// Environment variables, and the argv and envp arrays for exec.
#pragma once

#include "base/environment.hpp"

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

/// The null-terminated array that exec wants. It points into `words`.
std::vector<char*> c_strings(std::span<const std::string> words);

using Environment = std::map<std::string, std::string>;

/// From a null-terminated array of "NAME=VALUE".
Environment to_environment(char** assignments);
std::vector<std::string> to_assignments(const Environment& variables);

} // namespace cohort::tools
