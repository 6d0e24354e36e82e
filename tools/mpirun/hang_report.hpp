/// The hang report: what each rank is doing. Ranks that differ only in their peers share their lines.
#pragma once

#include "control/wait_state.hpp"

#include <string>
#include <vector>

namespace cohort::tools {

/// A ReportLine, or a line that names a call or a state.
struct DescriptionLine {
    std::string before;
    int process = ReportLine::nobody;
    int rank = 0;
    std::string after = {};
    std::vector<ContextEdge> edges = {}; ///< If there are any and all are retired, the wait is hopeless.
};

/// What one rank is doing. The first line follows the rank's number, and the others come indented.
using RankDescription = std::vector<DescriptionLine>;

/// By rank, as `exited` is. The stacks of the other ranks are symbolized from their live processes. If that cannot be
/// done, `problem` gets the reason.
std::vector<RankDescription> describe_each_rank(WaitStateTable& wait_states, const std::vector<bool>& exited,
                                                std::string& problem);

/// The lines of the report, which starts with `problem` if there is one. No description may be empty.
std::vector<std::string> merge_ranks(const std::vector<RankDescription>& descriptions, const std::string& problem);

/// Both of the above.
std::vector<std::string> describe_job(WaitStateTable& wait_states, const std::vector<bool>& exited);

} // namespace cohort::tools
