/// Merges the agents' descriptions of their ranks into one hang report.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace cohort::tools {

/// An agent's wait-state table has one entry, so each description starts with this in place of its rank.
inline constexpr std::string_view agent_rank_prefix = "rank 0: ";

/// Ranks with identical descriptions share their lines. `descriptions` is by rank.
std::vector<std::string> merge_descriptions(const std::map<int, std::string>& descriptions);

} // namespace cohort::tools
