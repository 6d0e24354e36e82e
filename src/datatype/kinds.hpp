/// Finding the named type that fits a description: a Fortran kind, a size, or the two halves of a pair.
///
/// A kind is chosen as SELECTED_REAL_KIND and SELECTED_INT_KIND choose it. Where none fits, the call throws an Error.
#pragma once

#include "datatype/datatype.hpp"

namespace cohort {

/// Either the decimal precision or the decimal exponent range may be MPI_UNDEFINED.
Datatype& real_kind(int precision, int range);
Datatype& complex_kind(int precision, int range);
Datatype& integer_kind(int range);

/// The Fortran type of a class (MPI_TYPECLASS_REAL, ...) that has this size.
Datatype& sized_kind(int type_class, int size);

/// The pair that MPI_MINLOC and MPI_MAXLOC can use, or null if there is none.
Datatype* pair_of(const Datatype& value, const Datatype& index);

} // namespace cohort
