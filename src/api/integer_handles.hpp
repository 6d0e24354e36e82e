/// Handles as the integers that Fortran and MPI_Comm_toint use.
///
/// An int has no room for an index and a generation. So a handle gets a serial number when it is first converted, and
/// numbers are not reused until they run out: a freed one is an error, and not a newer object's. A predefined handle is
/// its own number. A handle that is never converted costs nothing here.
#pragma once

#include <cstdint>

namespace cohort::api {

/// These take the lock if they need it.
int integer_of(std::uintptr_t handle);
/// A number that names nothing gives a handle of the same value, which has no generation and so is never live.
std::uintptr_t handle_from(int integer);

/// Whether `value` is a number that some handle has had.
bool is_issued_integer(std::uintptr_t value);

} // namespace cohort::api
