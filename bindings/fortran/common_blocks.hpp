/// Recognises the copies that plug-ins may have of mpif.h's special constants.
///
/// These are common blocks, and gold and lld give a shared library a definition of each. The dynamic linker merges the
/// definitions only within one scope, so each plug-in that is loaded with RTLD_LOCAL passes addresses of its own.
#pragma once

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

/// Whether this library's constants are in the global scope, where they take the place of every plug-in's.
extern const bool constants_are_global;

SpecialConstant search_common_blocks(const void* address);

/// The constant that `address` is some plug-in's copy of.
inline SpecialConstant copied_constant(const void* address) {
    return constants_are_global ? SpecialConstant::none : search_common_blocks(address);
}

} // namespace cohort::fortran
