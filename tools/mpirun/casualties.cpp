#include "mpirun/casualties.hpp"

#include "mpirun/outcome.hpp"

#include <fmt/core.h>

namespace cohort::tools {

void Casualties::record_failure(int rank, int status, const std::string& cause) {
    if (!ended_.insert(rank).second)
        return;
    const auto aborted = aborted_.find(rank);
    const Cause real = aborted == aborted_.end() ? Cause{status, cause} : aborted->second;
    status_ = real.status;
    has_spawned_survivor_ = false;
    unreported_[real.text].insert(rank);
    EndNotice& notice = notices_.emplace_back(EndNotice{rank, /*has_failed=*/1, {}});
    real.text.copy(notice.cause.data(), notice.cause.size() - 1);
}

void Casualties::record_exit(int rank) {
    if (!ended_.insert(rank).second)
        return;
    has_survivor_ = true;
    notices_.push_back({rank, /*has_failed=*/0, {}});
}

void Casualties::record_abort(int aborting_rank, int status, const std::string& message) {
    std::vector<int> ranks = std::exchange(named_[aborting_rank], {});
    ranks.push_back(aborting_rank);
    for (const int rank : ranks) {
        const std::string cause =
            rank == aborting_rank ? message : fmt::format("ended by rank {}: {}", aborting_rank, message);
        if (!ended_.contains(rank) && aborted_.try_emplace(rank, Cause{status, cause}).second)
            ranks_to_kill_.push_back(rank);
    }
}

std::vector<std::string> Casualties::take_report() {
    std::vector<std::string> lines;
    for (const auto& [cause, ranks] : std::exchange(unreported_, {}))
        lines.push_back(
            fmt::format("{} {} failed: {}", describe_ranks(ranks), ranks.size() == 1 ? "has" : "have", cause));
    return lines;
}

} // namespace cohort::tools
