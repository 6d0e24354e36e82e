/// Arithmetic on sizes and displacements, which throws an Error rather than overflow.
#pragma once

#include "base/error.hpp"
#include "base/types.hpp"

namespace cohort {

[[noreturn]] inline void fail_overflow(Count left, char operation, Count right) {
    fail(MPI_ERR_VALUE_TOO_LARGE, "a size or displacement of {} {} {} does not fit in an MPI_Count", left, operation,
         right);
}

inline Count checked_sum(Count left, Count right) {
    Count result = 0;
    if (__builtin_add_overflow(left, right, &result))
        fail_overflow(left, '+', right);
    return result;
}

inline Count checked_difference(Count left, Count right) {
    Count result = 0;
    if (__builtin_sub_overflow(left, right, &result))
        fail_overflow(left, '-', right);
    return result;
}

inline Count checked_product(Count left, Count right) {
    Count result = 0;
    if (__builtin_mul_overflow(left, right, &result))
        fail_overflow(left, '*', right);
    return result;
}

} // namespace cohort
