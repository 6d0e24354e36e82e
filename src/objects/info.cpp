#include "objects/info.hpp"

#include <algorithm>

namespace cohort {

std::optional<std::string_view> Info::get(std::string_view key) const {
    const auto found = std::ranges::find(entries, key, &Entry::first);
    return found == entries.end() ? std::nullopt : std::optional<std::string_view>(found->second);
}

void Info::set(std::string_view key, std::string_view value) {
    const auto found = std::ranges::find(entries, key, &Entry::first);
    if (found == entries.end())
        entries.emplace_back(key, value);
    else
        found->second = value;
}

bool Info::erase(std::string_view key) {
    return std::erase_if(entries, [&](const Entry& entry) { return entry.first == key; }) > 0;
}

std::optional<std::string_view> Info::hint(std::string_view key) const {
    std::optional<std::string_view> value = get(key);
    if (value) {
        value->remove_prefix(std::min(value->find_first_not_of(' '), value->size()));
        value = value->substr(0, value->find_last_not_of(' ') + 1);
    }
    return value;
}

std::optional<bool> Info::boolean(std::string_view key) const {
    const std::optional<std::string_view> value = hint(key);
    if (value != "true" && value != "false")
        return std::nullopt;
    return value == "true";
}

} // namespace cohort
