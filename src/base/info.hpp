/// The key and value pairs behind an MPI_Info, in the order in which the keys were first set.
#pragma once

#include "base/object.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cohort {

class Info : public Object {
public:
    using Entry = std::pair<std::string, std::string>;

    std::optional<std::string_view> get(std::string_view key) const {
        const auto found = std::ranges::find(entries, key, &Entry::first);
        return found == entries.end() ? std::nullopt : std::optional<std::string_view>(found->second);
    }

    void set(std::string_view key, std::string_view value) {
        const auto found = std::ranges::find(entries, key, &Entry::first);
        if (found == entries.end())
            entries.emplace_back(key, value);
        else
            found->second = value;
    }

    std::vector<Entry> entries;
};

} // namespace cohort
