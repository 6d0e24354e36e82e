/// Converting typed memory to and from external32, the standard's portable representation.
#pragma once

#include "datatype/buffer.hpp"

namespace cohort {

/// Writes `bytes` of the buffer's stream from `offset` on in external32. Both ends must lie between primitive elements.
/// Throws an Error for a `long` or a `wchar_t` that does not fit in the fewer bytes that it has there. Needs no lock.
void pack_external32(const Buffer& buffer, Count offset, Count bytes, std::byte* out);
void unpack_external32(const Buffer& buffer, Count offset, Count bytes, const std::byte* in);

} // namespace cohort
