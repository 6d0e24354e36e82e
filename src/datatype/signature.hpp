/// What depends on the sequence of primitive types in a datatype: counting them, and converting them to external32.
#pragma once

#include "datatype/buffer.hpp"

#include <optional>

namespace cohort {

/// How many primitive elements the first `bytes` bytes of a stream of `type` hold. Nothing if they end inside one.
std::optional<Count> primitives_in(Count bytes, const Datatype& type);

/// The reverse of primitives_in(). Nothing if the type has no data to count.
std::optional<Count> bytes_for(Count primitives, const Datatype& type);

/// Writes the buffer in external32, which takes the type's external size for each element. Throws an Error for a
/// `long` or a `wchar_t` that does not fit in the fewer bytes that it has there.
void pack_external32(const Buffer& buffer, std::byte* out);
void unpack_external32(const Buffer& buffer, const std::byte* in);

} // namespace cohort
