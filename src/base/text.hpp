/// String helpers: splitting, joining and parsing.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

/// The non-empty pieces of `text` between any of the separators.
std::vector<std::string> split_at(std::string_view text, std::string_view separators);

std::string join(std::span<const std::string> words, std::string_view separator);

/// Formats consecutive numbers as ranges, as in "1-7" and "0".
std::vector<std::string> runs_of(std::span<const int> numbers);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Two digits for each byte, and back. Decoding stops at anything else.
std::string to_hexadecimal(std::string_view bytes);
std::string from_hexadecimal(std::string_view digits);

bool equal_ignoring_case(std::string_view left, std::string_view right);

/// The value of `text` if all of it is a decimal number in the range.
std::optional<int> number_between(std::string_view text, int lowest, int highest);

} // namespace cohort
