/// Reads the text files that people write for mpirun, however their editors have saved them.
///
/// Byte-order marks, no-break spaces and every kind of line ending are accepted. An error names the file and the line.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort::tools {

inline constexpr std::size_t largest_text_file = 16 << 20;

/// `kind` is for messages, as in "host file".
std::string read_text_file(const std::string& path, std::string_view kind);

/// Calls `visit` with each line, and puts the line's place before the message of any Error that it throws.
void for_each_line(std::string_view text, std::string_view file_name,
                   const std::function<void(std::string_view line)>& visit);

/// The same for the words of each line that has any, as a shell splits them: with quotes, backslashes, comments and
/// continuation lines. Nothing is expanded.
void for_each_line_of_words(std::string_view text, std::string_view file_name,
                            const std::function<void(const std::vector<std::string>& words)>& visit);

} // namespace cohort::tools
