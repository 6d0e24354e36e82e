/// The registry's parts, each of which is defined beside the values that it describes.
#pragma once

#include "registry/registry.hpp"

#include <optional>

namespace cohort {

std::vector<Variable> describe_settings();
std::vector<Variable> describe_tunables();
std::vector<Variable> describe_counters();

/// What `settings` returns, or null before its first call.
Settings* settings_if_read();

/// Reads a number that is not negative, and may end in K, M or G for powers of 1024.
std::optional<Count> parse_amount(std::string_view text);

} // namespace cohort
