/// Making communicators from others.
///
/// Each member first makes its context, and then tells its id to the others in the one exchange that they need anyway.
#pragma once

#include "comm/communicator.hpp"

namespace cohort {

Ref<Communicator> duplicate(Communicator& parent);

/// Null if `color` is MPI_UNDEFINED.
Ref<Communicator> split(Communicator& parent, int color, int key);

} // namespace cohort
