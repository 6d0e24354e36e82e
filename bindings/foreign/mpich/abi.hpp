/// How MPICH's ABI represents handles and errors.
#pragma once

#include "export.hpp"
#include "status.hpp"

#include <mpi.h>

#include <cstdint>
#include <type_traits>

namespace cohort::foreign {

inline constexpr const char* family = "MPICH";

using Handle = int;
template <typename Standard>
using Foreign = std::conditional_t<std::is_same_v<Standard, MPI_File>, std::intptr_t, Handle>;

// A handle that is not predefined is the standard's integer for it, with two bits set that no predefined one has.
inline constexpr unsigned issued_bits = 0xc0000000;
inline Handle issued_handle(int number) {
    return static_cast<Handle>(issued_bits | number);
}
inline bool is_issued(std::intptr_t handle) {
    return (handle & issued_bits) == issued_bits;
}
inline int number_of(std::intptr_t issued) {
    return static_cast<int>(static_cast<unsigned>(issued) & ~issued_bits);
}

/// Whether Fortran has a handle's own value, and not a number of its own.
inline constexpr bool shares_handles_with_fortran = true;
/// Whether programs may compare what a call returns with an error class.
inline constexpr bool returns_error_classes = false;

/// The hardware resource that a type of MPI_Comm_split_type stands for, if it is an extension.
inline const char* resource_of_split_type(int /*type*/) {
    return nullptr;
}

} // namespace cohort::foreign
