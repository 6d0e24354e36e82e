/// Recognises mpif.h's special constants, and the copies that plug-ins may have of them.
///
/// These are common blocks, and gold and lld give a shared library a definition of each. The dynamic linker merges the
/// definitions only within one scope, so each plug-in that is loaded with RTLD_LOCAL passes addresses of its own.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdint>

namespace cohort::fortran {

enum class SpecialConstant : std::uint8_t {
    none,
    bottom,
    in_place,
    buffer_automatic,
    unweighted,
    weights_empty,
    status_ignore, ///< Or MPI_STATUSES_IGNORE.
    errcodes_ignore,
    argv_null, ///< Or MPI_ARGVS_NULL.
};

struct Sentinel {
    const char* block_name;
    const void* block; ///< The definition that this library is bound to. A later RTLD_GLOBAL load does not change it.
    int offset;
    SpecialConstant constant;

    const void* within(const void* definition) const { return static_cast<const char*>(definition) + offset; }
};

} // namespace cohort::fortran

#include <sentinels.hpp> // Each ABI has its own.

namespace cohort::fortran {

/// Whether this library's constants are in the global scope, where they take the place of every plug-in's.
extern const bool constants_are_global;

SpecialConstant search_common_blocks(const void* address);

/// The constant at `address`, if it is one of those `wanted`. Otherwise none, or some other.
template <SpecialConstant... wanted>
SpecialConstant constant_at(const void* address) {
#pragma GCC unroll 16
    for (const Sentinel& sentinel : sentinels)
        if (((sentinel.constant == wanted) || ...) && address == sentinel.within(sentinel.block))
            return sentinel.constant;
    return constants_are_global ? SpecialConstant::none : search_common_blocks(address);
}

} // namespace cohort::fortran
