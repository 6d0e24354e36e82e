/// Enumerations: the choices of a setting, and the names of an event's elements. Each item's value is its index.
#pragma once

#include <mpi.h>

#include <span>
#include <string_view>

namespace cohort::tool {

struct Enumeration {
    std::string_view name;
    std::span<const std::string_view> items;
};

/// The handle of the one that has the name of its variable or event. MPI_T_ENUM_NULL if that has none.
MPI_T_enum enumeration_named(std::string_view name);
const Enumeration& enumeration_behind(MPI_T_enum handle);

} // namespace cohort::tool
