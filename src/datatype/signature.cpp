#include "datatype/signature.hpp"

#include "base/arithmetic.hpp"

#include <algorithm>

namespace cohort {
namespace {

using Measure = Count TypeMap::*;

/// Converts the length of a stream's prefix between bytes and primitive elements. Nothing if it ends inside one.
std::optional<Count> remeasure(const TypeMap& map, Count length, Measure from, Measure to) {
    if (length == 0)
        return 0;
    if (map.*from == 0)
        return std::nullopt;
    Count result = checked_product(length / map.*from, map.*to);
    Count rest = length % map.*from;
    for (auto entry = map.signature.begin(); rest > 0 && entry != map.signature.end(); ++entry) {
        const TypeMap& part = entry->type->map();
        const Count taken = std::min(rest, entry->count * part.*from);
        const std::optional<Count> converted = remeasure(part, taken, from, to);
        if (!converted)
            return std::nullopt;
        result = checked_sum(result, *converted);
        rest -= taken;
    }
    return rest == 0 ? std::optional(result) : std::nullopt;
}

} // namespace

std::optional<Count> primitives_in(Count bytes, const Datatype& type) {
    return remeasure(type.map(), bytes, &TypeMap::size, &TypeMap::primitives);
}

std::optional<Count> bytes_for(Count primitives, const Datatype& type) {
    return remeasure(type.map(), primitives, &TypeMap::primitives, &TypeMap::size);
}

} // namespace cohort
