#include "base/quotes.hpp"

#include <fmt/core.h>

#include <cctype>

namespace cohort {

std::string printable(std::string_view text) {
    constexpr std::size_t longest = 200;
    std::string shown;
    for (const unsigned char byte : text.substr(0, longest))
        shown += std::iscntrl(byte) ? fmt::format("\\x{:02x}", byte) : std::string(1, static_cast<char>(byte));
    return text.size() > longest ? shown + "..." : shown;
}

std::string in_quotes(std::string_view text) {
    return fmt::format("'{}'", printable(text));
}

} // namespace cohort
