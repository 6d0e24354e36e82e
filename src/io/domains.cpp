#include "io/domains.hpp"

#include "engine/engine.hpp"
#include "registry/tunables.hpp"

namespace cohort::io {

std::vector<int> choose_aggregators(const Membership& members, const Hints& hints) {
    const Count most_per_host = hints.aggregators_per_host > 0 ? hints.aggregators_per_host
                                : hints.aggregators > 0        ? members.size()
                                                               : tunables.io_aggregators_per_host;
    const std::vector<int> hosts =
        members.may_span_hosts ? engine().processes.number_hosts(members.processes) : std::vector<int>(members.size());
    std::vector<int> ranks_on_host(members.size());
    std::vector<std::pair<int, int>> candidates; // The place among the ranks of its host, and the rank.
    for (int rank = 0; rank < members.size(); ++rank)
        if (const int place = ranks_on_host[hosts[rank]]++; place < most_per_host)
            candidates.emplace_back(place, rank);
    std::ranges::sort(candidates);
    if (hints.aggregators > 0 && hints.aggregators < std::ssize(candidates))
        candidates.resize(hints.aggregators);

    std::vector<int> ranks(candidates.size());
    std::ranges::transform(candidates, ranks.begin(), &std::pair<int, int>::second);
    std::ranges::sort(ranks);
    return ranks;
}

Domains::Domains(Range accessed, int aggregators, const Hints& hints) {
    const Count stripe = hints.stripe_bytes;
    range_ = {accessed.begin - accessed.begin % stripe, accessed.end};
    window_bytes_ = hints.buffer_bytes < stripe ? hints.buffer_bytes : hints.buffer_bytes - hints.buffer_bytes % stripe;
    // A short access is not worth a message to every aggregator.
    const Count least = std::min(window_bytes_, 64 * kibibyte);
    const Count share = std::max((range_.bytes() + aggregators - 1) / aggregators, least);
    domain_bytes_ = (share + stripe - 1) / stripe * stripe;
}

} // namespace cohort::io
