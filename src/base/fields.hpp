/// Lists of byte strings as one string, to be sent to another process. Lists nest, and joining two gives one.
#pragma once

#include "base/error.hpp"

#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

using Fields = std::vector<std::string>;

/// Each field as its length in decimal, a colon and its bytes.
std::string pack_fields(const Fields& fields);

/// Throws unless `packed` is a list of `least` fields or more.
Fields unpack_fields(std::string_view packed, std::size_t least = 0);

/// An array of plain data as a field, for a process with the same byte order.
template <typename Item>
std::string field_of(const std::vector<Item>& items) {
    static_assert(std::has_unique_object_representations_v<Item>);
    return items.empty() ? "" : std::string(reinterpret_cast<const char*>(items.data()), items.size() * sizeof(Item));
}

/// Throws unless `field` is an array of `least` items or more.
template <typename Item>
std::vector<Item> items_in(const std::string& field, std::size_t least = 0) {
    std::vector<Item> items(field.size() / sizeof(Item));
    if (items.size() < least || field.size() % sizeof(Item) != 0)
        fail(MPI_ERR_OTHER, "another process sent a malformed array");
    if (!items.empty())
        std::memcpy(items.data(), field.data(), field.size());
    return items;
}

} // namespace cohort
