#include "group/group.hpp"

#include <mpi.h>

#include <cstdint>

namespace cohort {
namespace {

bool evenly_spaced(std::span<const ProcessId> members) {
    for (std::size_t rank = 2; rank < members.size(); ++rank)
        if (number(members[rank]) - number(members[rank - 1]) != number(members[1]) - number(members[0]))
            return false;
    return true;
}

Group as_range(std::span<const ProcessId> members) {
    if (members.empty())
        return {};
    const int stride = members.size() > 1 ? number(members[1]) - number(members[0]) : 1;
    return Group::range(members[0], static_cast<int>(members.size()), stride);
}

} // namespace

Group Group::of(std::span<const ProcessId> members) {
    return evenly_spaced(members) ? as_range(members) : adopt({members.begin(), members.end()});
}

Group Group::adopt(std::vector<ProcessId> members) {
    if (evenly_spaced(members))
        return as_range(members);
    Group group;
    group.size_ = static_cast<int>(members.size());
    members.shrink_to_fit();
    group.table_ = make<Table>(std::move(members));
    return group;
}

int Group::rank_of(ProcessId process) const {
    if (table_)
        return table_->rank_of(process);
    const int distance = number(process) - first_;
    const int rank = distance / stride_;
    return rank >= 0 && rank < size_ && distance % stride_ == 0 ? rank : MPI_UNDEFINED;
}

bool Group::operator==(const Group& other) const {
    if (table_ && other.table_)
        return table_ == other.table_ || table_->members == other.table_->members;
    return !table_ && !other.table_ && first_ == other.first_ && stride_ == other.stride_ && size_ == other.size_;
}

int Group::Table::rank_of(ProcessId process) {
    if (index_.empty()) {
        index_.assign(2 * members.size(), MPI_UNDEFINED);
        for (int rank = 0; const ProcessId member : members)
            slot_for(member) = rank++;
    }
    return slot_for(process);
}

/// The slot that holds the rank of `process`, or the free one where it would go. Half of the slots are free.
int& Group::Table::slot_for(ProcessId process) {
    // Ids come in runs and strides. Folding between two multiplications scatters every such pattern.
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    std::uint64_t hash = static_cast<std::uint64_t>(number(process)) * golden_ratio;
    hash = (hash ^ (hash >> 32)) * golden_ratio;

    std::size_t slot = ((hash >> 32) * index_.size()) >> 32;
    while (index_[slot] != MPI_UNDEFINED && members[static_cast<std::size_t>(index_[slot])] != process)
        slot = slot + 1 == index_.size() ? 0 : slot + 1;
    return index_[slot];
}

} // namespace cohort
