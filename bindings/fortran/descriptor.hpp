/// What GNU Fortran passes for an argument of assumed rank. The layout has been part of its ABI since version 8.
#pragma once

#include <array>
#include <cstddef>

namespace cohort::fortran {

struct Descriptor {
    static constexpr std::size_t highest_rank = 15;

    struct Dimension {
        std::ptrdiff_t stride; ///< In units of `span`.
        std::ptrdiff_t lower_bound;
        std::ptrdiff_t upper_bound;
    };

    /// From the standard descriptor that a BIND(C) procedure gets instead.
    explicit Descriptor(const void* standard_descriptor);
    void* get() { return this; }

    std::byte* first;
    std::ptrdiff_t offset = 0;
    std::ptrdiff_t element_length;
    int version = 0;
    unsigned char rank;
    unsigned char type;
    short attribute = 0;
    std::ptrdiff_t span;
    std::array<Dimension, highest_rank> dimensions; ///< Only the first `rank` exist.
};

} // namespace cohort::fortran
