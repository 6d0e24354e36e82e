/// The names and descriptions of the standard's error classes.
#pragma once

#include <string_view>

namespace cohort {

struct ErrorClass {
    std::string_view name;
    std::string_view meaning;
};

/// Null unless `error_class` is one of MPI_SUCCESS, MPI_ERR_* and MPIX_ERR_*.
const ErrorClass* find_error_class(int error_class);

} // namespace cohort
