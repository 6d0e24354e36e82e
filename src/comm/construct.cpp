#include "comm/construct.hpp"

#include "coll/collectives.hpp"

#include <algorithm>
#include <vector>

namespace cohort {
namespace {

Ref<Communicator> child_of(const Communicator& parent) {
    Ref<Communicator> child = make<Communicator>();
    child->error_handler = parent.error_handler;
    child->session = parent.session;
    return child;
}

template <typename T>
std::vector<T> gather_from_all(const Team& team, const T& own) {
    std::vector<T> all(team.size());
    all[team.rank()] = own;
    coll::allgather(team, bytes_at(all.data(), std::ssize(all) * Count{sizeof(T)})).run();
    return all;
}

} // namespace

Ref<Communicator> duplicate(Communicator& parent) {
    Ref<Communicator> child = child_of(parent);
    const auto ids = gather_from_all(parent.team(CollectiveKind::dup, Pace::blocking), child->context.id());
    Roster members = parent.local;
    members.contexts = ContextIds(parent.size(), [&](int rank) { return ids[rank]; });
    child->set_members(members);
    return child;
}

Ref<Communicator> split(Communicator& parent, int color, int key) {
    struct Choice {
        ContextId context;
        int color;
        int key;
    };
    Ref<Communicator> child = child_of(parent);
    const auto choices =
        gather_from_all(parent.team(CollectiveKind::split, Pace::blocking), Choice{child->context.id(), color, key});
    if (color == MPI_UNDEFINED)
        return nullptr;

    std::vector<int> ranks;
    for (int rank = 0; rank < parent.size(); ++rank)
        if (choices[rank].color == color)
            ranks.push_back(rank);
    std::ranges::sort(ranks, {}, [&](int rank) { return std::pair(choices[rank].key, rank); });

    std::vector<ProcessId> processes(ranks.size());
    std::ranges::transform(ranks, processes.begin(), [&](int rank) { return parent.local.processes[rank]; });
    child->set_members({
        .processes = Group::adopt(std::move(processes)),
        .contexts = ContextIds(static_cast<int>(ranks.size()), [&](int rank) { return choices[ranks[rank]].context; }),
        .rank = static_cast<int>(std::ranges::find(ranks, parent.rank()) - ranks.begin()),
        .crowded = parent.local.crowded,
    });
    return child;
}

} // namespace cohort
