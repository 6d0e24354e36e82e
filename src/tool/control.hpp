/// Control variables: the registry's settings, and then its tunables.
///
/// A write succeeds only if it takes effect. Neither reading nor writing fixes the other values, so the program may
/// still change its environment before it initializes MPI.
#pragma once

#include "registry/registry.hpp"

#include <mpi.h>

namespace cohort::tool {

std::span<const Variable* const> control_variables();

/// MPI_CHAR for text, MPI_INT for one of several choices, and MPI_COUNT for an amount.
MPI_Datatype datatype_of_control(const Variable& variable);
int scope_of(const Variable& variable);

/// Sets `count` to the number of elements that a read may store.
MPI_T_cvar_handle add_control_handle(const Variable& variable, int& count);
void free_control_handle(MPI_T_cvar_handle handle);
void free_all_control_handles();

void read_control(MPI_T_cvar_handle handle, void* buffer);
void write_control(MPI_T_cvar_handle handle, const void* buffer, bool collective_is_active);

} // namespace cohort::tool
