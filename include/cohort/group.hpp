/// Groups, and their algebra. Part of <mpi.hpp>.
#pragma once

#include "handle.hpp"

#include <algorithm>
#include <optional>
#include <vector>

namespace mpi {
namespace detail {

struct GroupPolicy {
    using Type = MPI_Group;
    static Type null() { return MPI_GROUP_NULL; }
    static void dispose(Type group) {
        if (group != MPI_GROUP_EMPTY)
            MPI_Group_free(&group);
    }
};

inline std::optional<int> if_defined(int value) {
    return value == MPI_UNDEFINED ? std::nullopt : std::optional(value);
}

} // namespace detail

class Group : public detail::Owner<detail::GroupPolicy> {
public:
    /// Takes over a handle from C.
    explicit Group(MPI_Group handle = MPI_GROUP_EMPTY) noexcept : Owner(handle) {}

    int size() const { return detail::result_of<int>(MPI_Group_size, handle_); }
    /// This process's rank, if it is a member.
    std::optional<int> rank() const { return detail::if_defined(detail::result_of<int>(MPI_Group_rank, handle_)); }
    /// The rank in `other` of the process that has `rank` here.
    std::optional<int> translate(int rank, const Group& other) const {
        if (rank != MPI_PROC_NULL)
            require_ranks({rank});
        return detail::if_defined(detail::result_of<int>(MPI_Group_translate_ranks, handle_, 1, &rank, other.handle_));
    }

    /// The members with these ranks, in this order.
    Group include(const std::vector<int>& ranks) const {
        require_ranks(ranks);
        return derive(MPI_Group_incl, static_cast<int>(ranks.size()), ranks.data());
    }
    Group exclude(const std::vector<int>& ranks) const {
        require_ranks(ranks);
        return derive(MPI_Group_excl, static_cast<int>(ranks.size()), ranks.data());
    }

    Group operator|(const Group& other) const { return derive(MPI_Group_union, other.handle_); }
    Group operator&(const Group& other) const { return derive(MPI_Group_intersection, other.handle_); }
    Group operator-(const Group& other) const { return derive(MPI_Group_difference, other.handle_); }

    /// The same members in the same order.
    bool operator==(const Group& other) const {
        return detail::result_of<int>(MPI_Group_compare, handle_, other.handle_) == MPI_IDENT;
    }

private:
    /// Checks the ranks here, since MPI returns such errors only for a group from a session. For an empty group or one
    /// of the world model they would be fatal.
    void require_ranks(std::vector<int> ranks) const {
        const int members = size();
        for (const int rank : ranks)
            if (rank < 0 || rank >= members)
                refuse(rank, members == 0 ? "is not in the group, which is empty"
                                          : "is not in the group, which has ranks 0-" + std::to_string(members - 1));
        std::ranges::sort(ranks);
        if (const auto repeated = std::ranges::adjacent_find(ranks); repeated != ranks.end())
            refuse(*repeated, "is named twice, but the ranks must be distinct");
    }

    [[noreturn]] static void refuse(int rank, const std::string& reason) {
        throw Error(MPI_ERR_RANK, "mpi::Group: rank " + std::to_string(rank) + " " + reason + " (MPI_ERR_RANK)");
    }

    template <typename Function, typename... Arguments>
    Group derive(Function& function, Arguments... arguments) const {
        return Group(detail::result_of<MPI_Group>(function, handle_, arguments...));
    }
};

} // namespace mpi
