#include "base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace cohort {

std::vector<std::string> split_at(std::string_view text, std::string_view separators) {
    std::vector<std::string> pieces;
    for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(separators, start);
        pieces.emplace_back(text.substr(start, end - start));
        start = text.find_first_not_of(separators, end);
    }
    return pieces;
}

std::string join(std::span<const std::string> words, std::string_view separator) {
    std::string text;
    for (const std::string& word : words) {
        if (&word != words.data())
            text += separator;
        text += word;
    }
    return text;
}

std::vector<std::string> runs_of(std::span<const int> numbers) {
    std::vector<std::string> runs;
    for (auto first = numbers.begin(); first != numbers.end();) {
        auto last = first;
        while (last + 1 != numbers.end() && last[1] == *last + 1)
            ++last;
        runs.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
        first = last + 1;
    }
    return runs;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (std::size_t at = 0; (at = text.find(from)) != std::string_view::npos; text.remove_prefix(at + from.size()))
        result.append(text.substr(0, at)).append(to);
    return result.append(text);
}

std::string to_hexadecimal(std::string_view bytes) {
    std::string digits;
    for (const unsigned char byte : bytes)
        digits += fmt::format("{:02x}", byte);
    return digits;
}

std::string from_hexadecimal(std::string_view digits) {
    std::string bytes;
    for (unsigned char byte = 0; digits.size() >= 2; digits.remove_prefix(2)) {
        if (std::from_chars(digits.begin(), digits.begin() + 2, byte, 16).ptr != digits.begin() + 2)
            break;
        bytes += static_cast<char>(byte);
    }
    return bytes;
}

bool equal_ignoring_case(std::string_view left, std::string_view right) {
    return std::ranges::equal(
        left, right, [](unsigned char one, unsigned char other) { return std::tolower(one) == std::tolower(other); });
}

std::optional<int> number_between(std::string_view text, int lowest, int highest) {
    int value = 0;
    const auto [rest, problem] = std::from_chars(text.begin(), text.end(), value);
    if (problem != std::errc{} || rest != text.end() || value < lowest || value > highest)
        return std::nullopt;
    return value;
}

} // namespace cohort
