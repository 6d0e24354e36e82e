#include "comm/locality.hpp"

#include "comm/construct.hpp"
#include "comm/exchange.hpp"
#include "engine/engine.hpp"
#include "group/algebra.hpp"

#include <algorithm>
#include <limits>

namespace cohort {
namespace {

// Resources take the colours from 0 up and process sets those from the top down, so that no two requests mix.
constexpr int unguided_color = std::numeric_limits<int>::max();

int color_of_set(int set) {
    return unguided_color - 1 - set;
}

/// The members of both groups that are on this host.
Group local_members(const Communicator& comm) {
    const Group all = union_of(comm.local.processes, comm.peers.processes);
    std::vector<ProcessId> local;
    for (int rank = 0; rank < all.size(); ++rank)
        if (engine().processes.is_local(all[rank]))
            local.push_back(all[rank]);
    return Group::adopt(std::move(local));
}

Ref<Communicator> split_at(Communicator& parent, Resource resource, int instance, int key) {
    const int color = instance < 0 ? MPI_UNDEFINED : instance * int{resource_types} + static_cast<int>(resource);
    if (parent.spans_jobs) {
        const Group local = local_members(parent);
        return split(parent, color, key, &local);
    }
    return split(parent, color, key, engine().job.spans_hosts() ? &host_group() : nullptr);
}

struct Location {
    int host;
    Placement placement;
};

/// The result of a split by one resource: how many processes get a communicator, and how many communicators there are.
struct Outcome {
    std::size_t placed;
    std::size_t pieces;
};

Outcome outcome_of(Resource resource, const std::vector<Location>& members) {
    std::vector<std::pair<int, int>> instances;
    for (const auto& [host, placement] : members)
        if (placement[resource] >= 0)
            instances.emplace_back(host, placement[resource]);
    std::ranges::sort(instances);
    return {instances.size(), instances.size() - std::ranges::unique(instances).size()};
}

/// How resources nest differs from machine to machine: a NUMA node may hold packages, or be part of one. But a coarser
/// resource always places more processes, or as many in fewer pieces.
std::optional<Resource> coarsest_that_divides(const std::vector<Location>& members) {
    std::optional<Resource> coarsest;
    Outcome best{0, 0};
    for (std::size_t index = 0; index < resource_types; ++index) {
        const Outcome outcome = outcome_of(Resource{index}, members);
        const bool divides = outcome.pieces > 1 || outcome.placed < members.size();
        if (divides &&
            (outcome.placed > best.placed || (outcome.placed == best.placed && outcome.pieces < best.pieces))) {
            coarsest = Resource{index};
            best = outcome;
        }
    }
    return coarsest;
}

} // namespace

const Group& host_group() {
    // Never destroyed: a program may call MPI from an exit handler.
    static const Group& group = *new Group([] {
        const Job& job = engine().job;
        std::vector<ProcessId> local(job.local_ranks.size());
        std::ranges::transform(job.local_ranks, local.begin(), [](int rank) { return ProcessId{rank}; });
        return job.spans_hosts() ? Group::adopt(std::move(local)) : Group::range(ProcessId{0}, job.size);
    }());
    return group;
}

Ref<Communicator> split_by_resource(Communicator& parent, Resource resource, int key) {
    return split_at(parent, resource, resource == Resource::host ? 0 : current_placement()[resource], key);
}

Ref<Communicator> split_by_set(Communicator& parent, int set, const Group& members, int key) {
    return split(parent, members.contains(engine().self) ? color_of_set(set) : MPI_UNDEFINED, key, &members);
}

UnguidedSplit split_unguided(Communicator& parent, int key) {
    const Ref<Communicator> participants = split(parent, unguided_color, key);
    if (!participants)
        return {};
    const int host =
        parent.spans_jobs ? static_cast<int>(engine().processes.own_host_key()) : engine().job.first_local_rank();
    const Location own{host, current_placement()};
    const UnionTeam union_team(*participants, CollectiveKind::split);
    const std::optional<Resource> resource = coarsest_that_divides(gather_from_all(union_team.team(), own));
    if (!resource)
        return {};
    return {split_at(*participants, *resource, own.placement[*resource], 0), *resource};
}

} // namespace cohort
