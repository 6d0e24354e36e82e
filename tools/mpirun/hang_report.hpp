/// The hang report: what each rank is doing. Ranks that differ only in their peers share their lines.
#pragma once

#include "control/wait_state.hpp"

#include <string>
#include <vector>

namespace cohort::tools {

/// `exited` is indexed by rank. The stacks of the other ranks are symbolized from their live processes.
std::vector<std::string> describe_job(WaitStateTable& wait_states, const std::vector<bool>& exited);

} // namespace cohort::tools
