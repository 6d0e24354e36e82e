/// The node-local groups of a team and their leaders, for the hierarchical algorithms, which cross the network once per
/// host.
///
/// Hosts are numbered in the order of their first members, which are their leaders.
#pragma once

#include "coll/blocks.hpp"
#include "coll/team.hpp"

#include <span>
#include <vector>

namespace cohort {

/// Some of the members, in the order of `ranks`. Their collectives take no notice of hosts.
Membership subset(const Membership& members, std::span<const int> ranks);

class Hosts {
public:
    /// `host_of_rank` numbers the hosts as above.
    Hosts(const Membership& members, std::vector<int> host_of_rank);

    int count() const { return leaders.size(); }
    int host_of(int rank) const { return host_of_rank_[rank]; }
    int own_host() const { return own_host_; }
    int leader_of(int host) const { return order[starts_[host]]; }
    bool is_leader() const { return node_local.rank == 0; }

    /// The rank in `node_local` of a member on this host.
    int node_local_rank(int rank) const;

    /// Where the members of a host are in `order`.
    Ranks positions(int host) const { return {static_cast<int>(starts_[host]), static_cast<int>(starts_[host + 1])}; }
    /// Cuts an array with one `unit` for each member, in `order`, into a piece for each host.
    Partition by_host(const Buffer& unit) const { return Partition::in_units(unit, starts_.data()); }

    Membership node_local;  ///< The members on this host.
    Membership leaders;     ///< A member that leads no host has no rank here.
    std::vector<int> order; ///< All ranks, host by host.
    bool keeps_rank_order;  ///< Whether each host has consecutive ranks.
    int most_on_a_host = 0;

private:
    std::vector<int> host_of_rank_;
    std::vector<Count> starts_;
    int own_host_;
};

} // namespace cohort
