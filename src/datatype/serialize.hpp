/// A datatype as bytes, so that a one-sided call can send its target's datatype to the target.
///
/// What travels is the layout, the bounds and the basic type. A type that mixes several arrives as one of MPI_BYTE.
#pragma once

#include "datatype/datatype.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace cohort {

/// Takes 8 bytes for a named type, and is otherwise as compact as the layout.
std::vector<std::byte> serialize(const Datatype& type);

/// The committed type. Its size and true bounds are worked out afresh from its layout, so checking them against a
/// window is sound whatever the bytes were. Throws an Error if they describe no type.
Ref<const Datatype> deserialize(std::span<const std::byte> bytes);

} // namespace cohort
