/// Groups, and their algebra. Part of <mpi.hpp>.
#pragma once

#include "handle.hpp"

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
        return detail::if_defined(detail::result_of<int>(MPI_Group_translate_ranks, handle_, 1, &rank, other.handle_));
    }

    /// The members with these ranks, in this order.
    Group include(const std::vector<int>& ranks) const {
        return derive(MPI_Group_incl, static_cast<int>(ranks.size()), ranks.data());
    }
    Group exclude(const std::vector<int>& ranks) const {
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
    template <typename Function, typename... Arguments>
    Group derive(Function& function, Arguments... arguments) const {
        return Group(detail::result_of<MPI_Group>(function, handle_, arguments...));
    }
};

} // namespace mpi
