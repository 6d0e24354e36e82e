/// Puts into words what each rank is doing. Ranks that differ only in their peers share their lines.
#pragma once

#include "session/board.hpp"

#include <string>
#include <vector>

namespace cohort::tools {

/// `exited` says it of each rank. The others' stacks are read from the living processes.
std::vector<std::string> describe_job(Board& board, const std::vector<bool>& exited);

} // namespace cohort::tools
