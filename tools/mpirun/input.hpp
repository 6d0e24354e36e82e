/// Forwards standard input to a rank on another host.
#pragma once

#include "base/descriptor.hpp"

namespace cohort::tools {

/// Copies on a thread of its own until either side ends, and then closes both. It reads no faster than it can write.
void forward_input(Descriptor source, Descriptor destination);

} // namespace cohort::tools
