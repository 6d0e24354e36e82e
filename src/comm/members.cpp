#include "comm/members.hpp"

#include "base/hash.hpp"
#include "coll/sparse_exchange.hpp"
#include "comm/agreement.hpp"
#include "comm/exchange.hpp"
#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort {
namespace {

bool is_large(const Team& team) {
    return team.size() >= tunables.constructor_scalable_ranks;
}

struct Member {
    ContextId context;
    std::int64_t rank; ///< In the parent.
};

Membership membership_of(const Membership& parent, std::span<const Member> members) {
    if (members.empty())
        return {};
    std::vector<ProcessId> processes(members.size());
    std::ranges::transform(members, processes.begin(),
                           [&](const Member& member) { return parent.processes[static_cast<int>(member.rank)]; });
    const auto own = std::ranges::find(members, parent.rank, &Member::rank);
    return {Group::adopt(std::move(processes)),
            ContextIds(static_cast<int>(members.size()), [&](int rank) { return members[rank].context; }),
            own == members.end() ? MPI_UNDEFINED : static_cast<int>(own - members.begin()),
            parent.host_is_oversubscribed};
}

Task split_by_allgather(Team team, SplitEntry own, const Group* within, Membership& result) {
    std::vector<SplitEntry> entries;
    co_await gather_into(entries, team, own);
    if (own.color != MPI_UNDEFINED)
        result = members_with_color(team.members(), entries, own.color, within);
}

/// An entry on its way to the home of its color.
struct Application {
    SplitEntry entry;
    GlobalId domain;
    int rank;
    std::int64_t destination;

    auto color() const { return std::pair(entry.color, domain); }
};

/// A home's answer: the new communicator's size, and who will send the list of its members.
struct Admission {
    int destination;
    int size;
    int source;
};

/// Each color has a home, a rank that its hash picks. The home sorts that color's entries, and the sorted list travels
/// down a binary tree of the new members.
Task split_by_hashing(Team team, SplitEntry own, GlobalId domain, Membership& result) {
    std::vector<Application> applications;
    if (own.color != MPI_UNDEFINED) {
        const std::uint64_t hash = hash_combine(hash_combine(0, own.color), number(domain));
        applications.push_back({own, domain, team.rank(), static_cast<std::int64_t>(hash % team.size())});
    }
    co_await coll::sparse_exchange(team, applications);

    std::ranges::sort(applications, {},
                      [](const Application& each) { return std::tuple(each.color(), each.entry.key, each.rank); });
    std::vector<std::vector<Member>> lists;
    for (std::size_t index = 0; index < applications.size(); ++index) {
        if (index == 0 || applications[index].color() != applications[index - 1].color())
            lists.emplace_back();
        lists.back().push_back({applications[index].entry.context, applications[index].rank});
    }
    std::vector<Admission> admissions;
    for (const std::vector<Member>& list : lists) {
        const auto size = static_cast<int>(list.size());
        for (int rank = 0; rank < size; ++rank)
            admissions.push_back({static_cast<int>(list[rank].rank), size,
                                  rank == 0 ? team.rank() : static_cast<int>(list[(rank - 1) / 2].rank)});
    }
    co_await coll::sparse_exchange(team, admissions);

    std::vector<Member> members(admissions.empty() ? 0 : admissions.front().size);
    Batch sends(team);
    for (const std::vector<Member>& list : lists)
        sends.send(static_cast<int>(list.front().rank), bytes_of(list));
    if (!members.empty()) {
        co_await team.receive(admissions.front().source, bytes_of(members));
        result = membership_of(team.members(), members);
        const Count first_child = 2 * Count{result.rank} + 1;
        for (Count child = first_child; child < std::min<Count>(first_child + 2, result.size()); ++child)
            sends.send(static_cast<int>(members[child].rank), bytes_of(members));
    }
    co_await sends;
}

} // namespace

Task exchange_context_ids(Team team, ContextId own, Membership& result) {
    result = team.members();
    if (is_large(team)) { // Ranks that have made and freed the same communicators have chosen the same id.
        std::array least{static_cast<Count>(own), ~static_cast<Count>(own)};
        co_await agree_on_minimum(team, least);
        result.contexts = ContextIds(own);
        if (least[0] == ~least[1])
            co_return;
    }
    std::vector<ContextId> ids;
    co_await gather_into(ids, team, own);
    result.contexts = ContextIds(team.size(), [&](int rank) { return ids[rank]; });
}

Task split_members(Team team, SplitEntry own, SplitDomain domain, Membership& result) {
    return is_large(team) ? split_by_hashing(team, own, domain.first, result)
                          : split_by_allgather(team, own, domain.processes, result);
}

Membership members_with_color(const Membership& candidates, std::span<const SplitEntry> entries, int color,
                              const Group* within) {
    std::vector<Member> members;
    members.reserve(entries.size());
    for (int rank = 0; rank < candidates.size(); ++rank)
        if (entries[rank].color == color && (!within || within->contains(candidates.processes[rank])))
            members.push_back({entries[rank].context, rank});
    std::ranges::sort(members, {}, [&](const Member& each) { return std::pair(entries[each.rank].key, each.rank); });
    return membership_of(candidates, members);
}

} // namespace cohort
