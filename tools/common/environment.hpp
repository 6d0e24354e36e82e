/// Environment variables, and the argv and envp arrays for exec.
#pragma once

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

/// The value of one of this process's variables. Empty if it is not set.
std::string_view variable(const char* name);

} // namespace cohort::tools
