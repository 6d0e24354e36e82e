/// Quoting text from the user in an error message.
#pragma once

#include <string>
#include <string_view>

namespace cohort {

/// Fit for one line: cut short, and with control characters as escapes.
std::string printable(std::string_view text);

/// The same, in quotes.
std::string in_quotes(std::string_view text);

} // namespace cohort
