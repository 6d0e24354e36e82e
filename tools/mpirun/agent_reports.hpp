/// Merges what the agents say that their ranks are doing.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace cohort::tools {

/// An agent's board has one notice, so each description starts with this in place of its rank.
inline constexpr std::string_view agents_subject = "rank 0: ";

/// Ranks that do exactly the same share their lines. `descriptions` is by rank.
std::vector<std::string> merge_descriptions(const std::map<int, std::string>& descriptions);

} // namespace cohort::tools
