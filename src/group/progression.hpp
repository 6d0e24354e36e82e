/// Evenly spaced integers, and the arithmetic that lets the set algebra treat any number of them at once.
#pragma once

#include <cstdint>

namespace cohort {

/// first, first + stride, and so on, `count` times. The terms fit an `int`; the fields are wider so that products do.
struct Progression {
    std::int64_t first = 0;
    std::int64_t count = 0;
    std::int64_t stride = 1; ///< Never 0.

    int operator[](std::int64_t index) const { return static_cast<int>(first + index * stride); }
    int last() const { return (*this)[count - 1]; }

    /// The same terms, smallest first.
    Progression ascending() const { return stride > 0 ? *this : Progression{last(), count, -stride}; }

    /// How many terms are no greater than `limit`.
    std::int64_t count_up_to(std::int64_t limit) const;

    /// Appends the terms of `tail` if the whole is still evenly spaced, and says whether it is.
    bool try_extend(const Progression& tail);
};

/// The terms that both have, smallest first. Takes logarithmic time.
Progression common_terms(Progression one, Progression other);

} // namespace cohort
