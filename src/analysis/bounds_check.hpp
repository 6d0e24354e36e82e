/// Checks that a buffer which lies in a local variable of the calling function ends within it, by the debug
/// information.
#pragma once

#include "analysis/call_sites.hpp"
#include "datatype/buffer.hpp"

namespace cohort::analysis {

/// Call it during the call at `site`. A derived datatype is not checked, since it may span several variables.
void check_bounds(const Buffer& buffer, const Site& site);

} // namespace cohort::analysis
