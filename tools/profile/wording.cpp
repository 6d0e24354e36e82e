#include "profile/wording.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace cohort::profile {
namespace {

/// With three digits, in the largest of `units` that leaves one before the point.
std::string scaled(Count amount, double step, std::initializer_list<const char*> units) {
    auto value = static_cast<double>(amount);
    const char* const* unit = units.begin();
    for (; value >= step - 0.5 && unit + 1 != units.end(); ++unit)
        value /= step;
    const int decimals = unit == units.begin() || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    return fmt::format("{:.{}f} {}", value, decimals, *unit);
}

/// The bytes of the character that starts `text`. 0 if it is malformed, a control character or one that reorders text.
std::size_t printable_length(std::string_view text) {
    const auto first = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(first));
    if (length == 0)
        return first >= 0x20 && first != 0x7f ? 1 : 0;
    if (length == 1 || length > std::min<std::size_t>(text.size(), 4))
        return 0;
    unsigned code = first & (0x7fU >> length);
    for (const unsigned char byte : text.substr(1, length - 1)) {
        if (std::countl_one(byte) != 1)
            return 0;
        code = code << 6 | (byte & 0x3fU);
    }
    const auto is_in = [&](unsigned lowest, unsigned highest) { return code >= lowest && code <= highest; };
    constexpr std::array<unsigned, 3> lowest_code{0xa0, 0x800, 0x10000};
    const bool is_character = is_in(lowest_code[length - 2], 0x10ffff) && !is_in(0xd800, 0xdfff);
    return is_character && !is_in(0x2028, 0x202e) && !is_in(0x2066, 0x2069) ? length : 0;
}

} // namespace

void append_rank(RankRuns& runs, int rank) {
    if (!runs.empty() && rank <= runs.back()[1] + 1)
        runs.back()[1] = rank;
    else
        runs.push_back({rank, rank});
}

std::string ranks_text(const RankRuns& runs) {
    constexpr std::size_t room = 14;
    std::string list;
    int more = 0;
    for (const auto& [first, last] : runs) {
        const std::string run = first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
        if (list.empty())
            list = run;
        else if (more == 0 && list.size() + run.size() + 2 <= room)
            list += ", " + run;
        else
            more += last - first + 1;
    }
    const bool is_one = runs.size() == 1 && runs[0][0] == runs[0][1];
    return fmt::format("rank{} {}{}", is_one ? "" : "s", list, more == 0 ? "" : fmt::format(" and {} more", more));
}

std::string time_text(Nanoseconds time) {
    constexpr Nanoseconds hour = 3600 * second;
    if (time >= 100 * hour)
        return fmt::format("{} h", time / hour);
    return time == 0 ? "0" : scaled(time, 1000, {"ns", "us", "ms", "s"});
}

std::string bytes_text(Count bytes) {
    return scaled(bytes, 1024, {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"});
}

std::string count_text(Count count) {
    if (count >= 10'000'000)
        return scaled(count, 1000, {"", "k", "M", "G", "T", "P", "E"});
    std::string digits = std::to_string(count);
    for (auto position = std::ssize(digits) - 3; position > 0; position -= 3)
        digits.insert(position, 1, ',');
    return digits;
}

std::string counted(Count count, std::string_view noun) {
    return fmt::format("{} {}{}", count_text(count), noun, count == 1 ? "" : "s");
}

std::string percent_text(Count part, Count whole) {
    const double percent = whole == 0 ? 0 : 100 * static_cast<double>(part) / static_cast<double>(whole);
    return percent > 0 && percent < 0.5 ? "<1%" : percent > 999 ? ">999%" : fmt::format("{:.0f}%", percent);
}

std::string name_text(std::string_view name, std::size_t width) {
    std::string shown;
    while (!name.empty()) {
        const std::size_t length = printable_length(name);
        shown += length != 0 ? name.substr(0, length) : fmt::format("\\x{:02x}", static_cast<unsigned char>(name[0]));
        name.remove_prefix(std::max<std::size_t>(length, 1));
    }
    if (shown.size() <= width)
        return shown;
    constexpr std::string_view dots = "...";
    std::size_t start = shown.size() - (std::max(width, dots.size()) - dots.size());
    while (std::countl_one(static_cast<unsigned char>(shown[start])) == 1)
        ++start;
    return std::string(dots) + shown.substr(start);
}

std::string place_text(std::string_view place, std::size_t width) {
    const bool names_function = place.ends_with(')'); // Which may be operator/.
    return name_text(names_function ? place : place.substr(place.rfind('/') + 1), width);
}

} // namespace cohort::profile
