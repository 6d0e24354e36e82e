/// The key and value pairs behind an MPI_Info, in the order in which the keys were first set.
#pragma once

#include "base/object.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace cohort {

class Info : public Object {
public:
    using Entry = std::pair<std::string, std::string>;

    Info() = default;
    explicit Info(std::vector<Entry> pairs) : entries(std::move(pairs)) {}

    std::optional<std::string_view> get(std::string_view key) const;
    void set(std::string_view key, std::string_view value);
    /// Says whether the key was there.
    bool erase(std::string_view key);

    /// The value without the blanks around it, which the standard lets a hint have.
    std::optional<std::string_view> hint(std::string_view key) const;
    /// Nothing unless the value is "true" or "false": a hint that makes no sense is ignored.
    std::optional<bool> boolean(std::string_view key) const;

    std::vector<Entry> entries;
};

} // namespace cohort
