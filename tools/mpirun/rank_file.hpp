/// Open MPI's rank files, whose lines are like "rank 3=birch slot=0-2".
#pragma once

#include "mpirun/job.hpp"

#include <string_view>

namespace cohort::tools {

/// The seats of ranks 0, 1 and so on, of which none may be missing. `file_name` is for messages.
std::vector<Seat> parse_rank_file(std::string_view text, std::string_view file_name);

} // namespace cohort::tools
