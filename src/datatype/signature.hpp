/// Counting the primitive elements in part of a datatype's stream.
#pragma once

#include "datatype/datatype.hpp"

#include <optional>

namespace cohort {

/// How many primitive elements the first `bytes` bytes of a stream of `type` hold. Nothing if they end inside one.
std::optional<Count> primitives_in(Count bytes, const Datatype& type);

/// The same, but rounded down.
Count whole_primitives_in(Count bytes, const Datatype& type);

/// The reverse of primitives_in(). Nothing if the type has no data to count.
std::optional<Count> bytes_for(Count primitives, const Datatype& type);

} // namespace cohort
