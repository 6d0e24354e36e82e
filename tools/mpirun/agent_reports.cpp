#include "mpirun/agent_reports.hpp"

#include "base/text.hpp"
#include "mpirun/outcome.hpp"

#include <fmt/core.h>

namespace cohort::tools {

std::vector<std::string> merge_descriptions(const std::map<int, std::string>& descriptions) {
    std::map<std::string, std::set<int>> ranks_by_text;
    for (const auto& [rank, text] : descriptions)
        ranks_by_text[text].insert(rank);

    std::vector<std::string> lines;
    for (const auto& [rank, text] : descriptions) {
        const std::set<int>& ranks = ranks_by_text.at(text);
        if (rank != *ranks.begin())
            continue;
        for (const std::string& line : split_at(text, "\n"))
            lines.push_back(line.starts_with(agent_rank_prefix)
                                ? fmt::format("{}: {}", describe_ranks(ranks), line.substr(agent_rank_prefix.size()))
                                : line);
    }
    return lines;
}

} // namespace cohort::tools
