/// A hash that is the same on every host, which std::hash does not promise.
#pragma once

#include <cstdint>
#include <string_view>

namespace cohort {

/// Multiplies and folds, as in splitmix64.
constexpr std::uint64_t hash_combine(std::uint64_t hash, std::int64_t value) {
    hash = (hash + static_cast<std::uint64_t>(value) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9;
    return hash ^ (hash >> 29);
}

constexpr std::uint64_t hash_of(std::string_view text) {
    std::uint64_t hash = 0;
    for (const char character : text)
        hash = hash_combine(hash, static_cast<unsigned char>(character));
    return hash;
}

} // namespace cohort
