/// Writes out what GNU Fortran's runtime has buffered, which the C library knows nothing of.
#pragma once

namespace cohort {

/// Gives up after a while on a unit that is locked. In a process without Fortran it allocates no memory.
void flush_fortran_units();

} // namespace cohort
