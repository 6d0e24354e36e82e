/// An ordered set of processes: the map from ranks to process ids, and back. A value, and cheap to copy.
///
/// A group is regular when its ids are evenly spaced. It is then three integers, whatever its size, and never holds a
/// table. An irregular group shares one immutable table with its copies.
#pragma once

#include "base/object.hpp"
#include "base/types.hpp"

#include <cstddef>
#include <span>
#include <vector>

namespace cohort {

class Group {
public:
    Group() = default;

    static Group range(ProcessId first, int size, int stride = 1) {
        Group group;
        // One canonical form for each group, so that equal ranges have equal fields.
        group.first_ = size > 0 ? number(first) : 0;
        group.stride_ = size > 1 ? stride : 1;
        group.size_ = size;
        return group;
    }

    /// The members must be distinct. A regular list allocates nothing.
    static Group of(std::span<const ProcessId> members);
    /// The same, without copying the list.
    static Group adopt(std::vector<ProcessId> members);

    int size() const { return size_; }
    bool empty() const { return size_ == 0; }

    ProcessId operator[](int rank) const {
        if (table_) [[unlikely]]
            return table_->members[static_cast<std::size_t>(rank)];
        return ProcessId{first_ + rank * stride_};
    }

    /// MPI_UNDEFINED for a process that is no member. Takes constant time, once a table has built its index.
    int rank_of(ProcessId process) const;
    bool contains(ProcessId process) const { return rank_of(process) >= 0; }

    bool is_regular() const { return !table_; }
    /// The distance between the ids of neighbouring ranks in a regular group.
    int stride() const { return stride_; }

    /// The same members in the same order.
    bool operator==(const Group& other) const;

private:
    struct Table : Object {
        explicit Table(std::vector<ProcessId> list) : members(std::move(list)) {}
        int rank_of(ProcessId process);

        const std::vector<ProcessId> members;

    private:
        int& slot_for(ProcessId process);

        std::vector<int> index_; ///< Ranks, hashed by process id. Most groups never need it, so it starts empty.
    };

    Ref<Table> table_;
    int first_ = 0;
    int stride_ = 1;
    int size_ = 0;
};

} // namespace cohort
