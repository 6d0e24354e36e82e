/// How Open MPI's ABI represents handles and errors.
#pragma once

#include "export.hpp"
#include "status.hpp"

#include <mpi.h>

#include <array>
#include <cstdint>

namespace cohort::foreign {

inline constexpr const char* family = "Open MPI";

/// A predefined one points to an object that starts with the standard's handle.
using Handle = const std::uintptr_t*;
template <typename Standard>
using Foreign = Handle;

// Any other is the standard's integer for it, made odd, as no object's address is.
inline Handle issued_handle(int number) {
    return reinterpret_cast<Handle>(2 * std::uintptr_t{static_cast<unsigned>(number)} + 1); // NOLINT(*-no-int-to-ptr)
}
inline bool is_issued(Handle handle) {
    return reinterpret_cast<std::uintptr_t>(handle) % 2 != 0;
}
inline int number_of(Handle issued) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(issued) / 2);
}

/// Whether Fortran has a handle's own value, and not a number of its own.
inline constexpr bool shares_handles_with_fortran = false;
/// Whether programs may compare what a call returns with an error class.
inline constexpr bool returns_error_classes = true;

/// The hardware resource that a type of MPI_Comm_split_type stands for, if it is an extension: OMPI_COMM_TYPE_CORE and
/// the like. A board is taken for a host.
inline const char* resource_of_split_type(int type) {
    constexpr std::array resources{"hwloc://PU",       "hwloc://Core",      "hwloc://L1Cache",
                                   "hwloc://L2Cache",  "hwloc://L3Cache",   "hwloc://Package",
                                   "hwloc://NUMANode", "mpi_shared_memory", "mpi_shared_memory"};
    return type >= 1 && type <= std::ssize(resources) ? resources[type - 1] : nullptr;
}

} // namespace cohort::foreign
