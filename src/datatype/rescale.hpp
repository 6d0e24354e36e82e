/// Datatypes as they are in a data representation whose primitive types have other sizes, and no alignment.
#pragma once

#include "datatype/datatype.hpp"

#include <functional>

namespace cohort {

/// The size of a primitive type in that representation, which is positive.
using PrimitiveSize = std::function<Count(const Datatype& primitive)>;

/// Repeats the constructor calls of `type` with those primitives. So strides and displacements that were given in
/// elements are scaled, and those that were given in bytes stay.
Ref<const Datatype> rescaled(const Datatype& type, const PrimitiveSize& size_of);

/// The same primitives in the same order, but with no gaps.
Ref<const Datatype> rescaled_signature(const Datatype& type, const PrimitiveSize& size_of);

} // namespace cohort
