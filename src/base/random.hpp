/// Unpredictable random numbers, for keys and socket names.
#pragma once

#include "base/error.hpp"

#include <cstdint>

#include <unistd.h>

namespace cohort {

inline std::uint64_t random_bits() {
    std::uint64_t bits = 0;
    if (getentropy(&bits, sizeof bits) != 0)
        fail_system("get random bytes");
    return bits;
}

} // namespace cohort
