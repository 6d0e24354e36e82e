/// Small text helpers that the commands share.
#pragma once

#include "base/quotes.hpp"

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

/// The non-empty pieces of `text` between any of the separators.
std::vector<std::string> split(std::string_view text, std::string_view separators);

std::string join(std::span<const std::string> words, std::string_view separator);

/// Joins neighbours that count upwards, as in "1-7" and "0".
std::vector<std::string> runs_of(std::span<const int> numbers);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The value of `text` if all of it is a decimal number in the range.
std::optional<int> number_between(std::string_view text, int lowest, int highest);

/// The null-terminated array that exec wants. It points into `words`.
std::vector<char*> c_strings(std::span<const std::string> words);

using Environment = std::map<std::string, std::string>;

/// From a null-terminated array of "NAME=VALUE".
Environment to_environment(char** assignments);
std::vector<std::string> to_assignments(const Environment& variables);

} // namespace cohort::tools
