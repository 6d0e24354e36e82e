/// Converts the ints that may hold a constant of the ABI: ranks, tags, modes, error codes and the like.
#pragma once

#include CONSTANTS

#include <climits>

namespace cohort::foreign {

/// Those of a group of constants that none of them names stay as they are.
template <const auto& group>
int standard_number(int number) {
    for (const Constant& constant : group)
        if (constant.foreign == number)
            return constant.standard;
    return number;
}

template <const auto& group>
int foreign_number(int number) {
    for (const Constant& constant : group)
        if (constant.standard == number)
            return constant.foreign;
    return number;
}

/// A wrong rank or tag must not become a wildcard.
inline int standard_rank_or_tag(const auto& group, int number) {
    if (number >= 0) [[likely]]
        return number;
    int result = number;
    for (const Constant& constant : group) {
        if (constant.foreign == number)
            return constant.standard;
        if (constant.standard == number)
            result = INT_MIN;
    }
    return result;
}

inline int foreign_rank_or_tag(const auto& group, int number) {
    if (number < 0) [[unlikely]]
        for (const Constant& constant : group)
            if (constant.standard == number)
                return constant.foreign;
    return number;
}

/// Maps each bit of `from` to one of `to`. An unknown bit makes the result negative, which the library refuses.
inline int map_bits(const auto& group, int bits, int Constant::* from, int Constant::* to) {
    int result = 0;
    for (const Constant& constant : group) {
        result |= (bits & constant.*from) != 0 ? constant.*to : 0;
        bits &= ~(constant.*from);
    }
    return bits == 0 ? result : result | INT_MIN;
}

int standard_code(int code);
[[gnu::cold]] int foreign_code(int code);
/// The latest code for which `foreign_code` has returned just this class, or else the class.
int latest_code_of(int standard_class);

// clang-format off
template <> inline int standard_number<ranks>(int number) { return standard_rank_or_tag(ranks, number); }
template <> inline int standard_number<tags>(int number) { return standard_rank_or_tag(tags, number); }
template <> inline int foreign_number<ranks>(int number) { return foreign_rank_or_tag(ranks, number); }
template <> inline int foreign_number<tags>(int number) { return foreign_rank_or_tag(tags, number); }
// clang-format on

template <>
inline int standard_number<assertions>(int number) {
    return map_bits(assertions, number, &Constant::foreign, &Constant::standard);
}
template <>
inline int standard_number<access_modes>(int number) {
    return map_bits(access_modes, number, &Constant::foreign, &Constant::standard);
}
template <>
inline int foreign_number<access_modes>(int number) {
    return map_bits(access_modes, number, &Constant::standard, &Constant::foreign);
}
template <>
inline int standard_number<error_classes>(int number) {
    return standard_code(number);
}
template <>
inline int foreign_number<error_classes>(int number) {
    return number == MPI_SUCCESS ? MPI_SUCCESS : foreign_code(number);
}

} // namespace cohort::foreign
