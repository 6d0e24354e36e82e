#include "comm/ballot.hpp"

#include <algorithm>
#include <iterator>

namespace cohort {

void Ballot::combine(const Ballot& other) {
    Ballot both{.flags = {flags[0] & other.flags[0], flags[1] & other.flags[1]},
                .oldest_open = std::min(oldest_open, other.oldest_open),
                .failed{},
                .acknowledged{},
                .contexts{}};
    std::ranges::set_union(failed, other.failed, std::back_inserter(both.failed));
    std::ranges::set_intersection(acknowledged, other.acknowledged, std::back_inserter(both.acknowledged));

    std::vector<ContextRun> runs;
    std::ranges::merge(contexts, other.contexts, std::back_inserter(runs), {}, &ContextRun::first, &ContextRun::first);
    for (const ContextRun& run : runs) {
        if (ContextRun* last = both.contexts.empty() ? nullptr : &both.contexts.back();
            last && last->id == run.id && last->end >= run.first)
            last->end = std::max(last->end, run.end);
        else
            both.contexts.push_back(run);
    }
    *this = std::move(both);
}

std::optional<ContextId> Ballot::context_of(int rank) const {
    const auto after = std::ranges::upper_bound(contexts, rank, {}, &ContextRun::first);
    return after != contexts.begin() && rank < std::prev(after)->end ? std::optional(std::prev(after)->id)
                                                                     : std::nullopt;
}

} // namespace cohort
