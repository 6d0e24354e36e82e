#include "coll/hosts.hpp"

#include <numeric>
#include <span>

namespace cohort {

Membership subset(const Membership& members, std::span<const int> ranks) {
    std::vector<ProcessId> processes(ranks.size());
    std::ranges::transform(ranks, processes.begin(), [&](int rank) { return members.processes[rank]; });
    const auto own = std::ranges::find(ranks, members.rank);
    return {
        .processes = Group::adopt(std::move(processes)),
        .contexts = ContextIds(static_cast<int>(ranks.size()), [&](int rank) { return members.contexts[ranks[rank]]; }),
        .rank = own == ranks.end() ? MPI_UNDEFINED : static_cast<int>(own - ranks.begin()),
    };
}

Hosts::Hosts(const Membership& members, std::vector<int> host_of_rank)
    : order(members.size()), keeps_rank_order(std::ranges::is_sorted(host_of_rank)),
      host_of_rank_(std::move(host_of_rank)), starts_(std::ranges::max(host_of_rank_) + 2),
      own_host_(host_of(members.rank)) {
    // A counting sort of the ranks by their hosts.
    for (const int host : host_of_rank_)
        ++starts_[host + 1];
    most_on_a_host = static_cast<int>(std::ranges::max(starts_));
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    std::vector<Count> next_position = starts_;
    for (int rank = 0; rank < members.size(); ++rank)
        order[next_position[host_of(rank)]++] = rank;

    std::vector<int> first_members(starts_.size() - 1);
    std::transform(starts_.begin(), starts_.end() - 1, first_members.begin(), [&](Count at) { return order[at]; });
    leaders = subset(members, first_members);

    const Ranks here = positions(own_host_);
    node_local = subset(members, std::span(order).subspan(here.first, here.size()));
    node_local.host_is_oversubscribed = members.host_is_oversubscribed;
}

int Hosts::node_local_rank(int rank) const {
    const auto first = order.begin() + positions(own_host_).first;
    return static_cast<int>(std::lower_bound(first, first + node_local.size(), rank) - first);
}

const Hosts* Team::find_hosts() const {
    MembershipCache<const Hosts>& cache = members_->hosts;
    if (cache.lookups == 0 && members_->may_span_hosts) {
        std::vector<int> host_of_rank = number_hosts(members_->processes);
        if (const int hosts = std::ranges::max(host_of_rank) + 1; 1 < hosts && hosts < size())
            cache.value = std::make_shared<Hosts>(*members_, std::move(host_of_rank));
    }
    ++cache.lookups;
    return cache.value.get();
}

} // namespace cohort
