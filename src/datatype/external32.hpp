/// Converting typed memory to and from external32, the standard's portable representation.
#pragma once

#include "datatype/buffer.hpp"

namespace cohort {

/// Writes the buffer in external32, which takes the type's external size for each element. Throws an Error for a
/// `long` or a `wchar_t` that does not fit in the fewer bytes that it has there.
void pack_external32(const Buffer& buffer, std::byte* out);
void unpack_external32(const Buffer& buffer, const std::byte* in);

} // namespace cohort
