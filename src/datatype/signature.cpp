#include "datatype/signature.hpp"

#include "base/arithmetic.hpp"

#include <algorithm>

namespace cohort {
namespace {

using Measure = Count TypeMap::*;

struct Prefix {
    Count length = 0;
    bool is_exact = true;

    std::optional<Count> if_exact() const { return is_exact ? std::optional(length) : std::nullopt; }
};

/// Converts the length of a stream's prefix between bytes and primitive elements, and rounds down.
Prefix remeasure(const TypeMap& map, Count length, Measure from, Measure to) {
    if (length == 0 || map.*from == 0)
        return {0, length == 0};
    Count result = checked_product(length / map.*from, map.*to);
    Count rest = length % map.*from;
    for (auto entry = map.signature.begin(); rest > 0 && entry != map.signature.end(); ++entry) {
        const TypeMap& part = entry->type->map();
        const Count taken = std::min(rest, entry->count * part.*from);
        const Prefix converted = remeasure(part, taken, from, to);
        result = checked_sum(result, converted.length);
        if (!converted.is_exact)
            break;
        rest -= taken;
    }
    return {result, rest == 0};
}

} // namespace

std::optional<Count> primitives_in(Count bytes, const Datatype& type) {
    return remeasure(type.map(), bytes, &TypeMap::size, &TypeMap::primitives).if_exact();
}

Count whole_primitives_in(Count bytes, const Datatype& type) {
    return remeasure(type.map(), bytes, &TypeMap::size, &TypeMap::primitives).length;
}

std::optional<Count> bytes_for(Count primitives, const Datatype& type) {
    return remeasure(type.map(), primitives, &TypeMap::primitives, &TypeMap::size).if_exact();
}

} // namespace cohort
