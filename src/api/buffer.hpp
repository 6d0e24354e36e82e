/// Checks the (address, count, datatype) triples that the program passes.
#pragma once

#include "datatype/buffer.hpp"

namespace cohort::api {

/// Nothing lives in the first page, so data there comes from a null pointer or from MPI_IN_PLACE.
constexpr std::uintptr_t first_valid_address = 4096;

/// Throws an Error that says what is wrong with the buffer that the call names `name`, if anything is.
void check_buffer(const Buffer& buffer, const char* name);

/// The buffer, once it is known that its type is committed, its size does not overflow and its address is valid.
[[gnu::always_inline]] inline Buffer checked_buffer(const void* base, Count count, const Datatype& type,
                                                    const char* name) {
    const Buffer buffer{const_cast<void*>(base), count, &type};
    const bool is_plain = type.plain_size() >= 0 && static_cast<std::uint64_t>(count) >> 32 == 0 &&
                          reinterpret_cast<std::uintptr_t>(base) >= first_valid_address;
    if (!is_plain) [[unlikely]]
        check_buffer(Buffer(buffer), name); // A copy, so that the original can stay in registers.
    return buffer;
}

} // namespace cohort::api
