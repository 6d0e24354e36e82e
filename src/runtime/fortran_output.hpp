/// Writes out what GNU Fortran's runtime has buffered, which the C library knows nothing of.
#pragma once

namespace cohort {

/// For a process that is about to end. It returns within about a second, even if a unit is locked or the runtime
/// crashes. In a process without Fortran it allocates no memory.
void flush_fortran_units();

} // namespace cohort
