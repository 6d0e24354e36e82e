#include "comm/agreement.hpp"

#include "coll/collectives.hpp"

#include <array>

namespace cohort {

Task agree_on_minimum(const Team& team, std::span<Count> values) {
    const Buffer buffer{values.data(), std::ssize(values), &predefined_type(MPI_INT64_T)};
    return coll::allreduce(team, buffer, buffer, predefined_op(MPI_MIN));
}

Task agree_on_error(Team team, std::optional<Error> failure, CommonArgument common) {
    std::array<Count, 3> least{failure ? team.rank() : team.size(), common.value, ~common.value};
    co_await agree_on_minimum(team, least);
    const int root = static_cast<int>(least[0]);
    if (root == team.size()) {
        if (least[1] != ~least[2])
            fail(MPI_ERR_NOT_SAME, "{} must be the same on all ranks, but is {} on one and {} on another", common.name,
                 least[1], ~least[2]);
        co_return;
    }

    Error error = failure.value_or(Error(MPI_SUCCESS, ""));
    std::array<Count, 2> outline{error.error_class, std::ssize(error.message)};
    co_await coll::bcast(team, bytes_at(&outline, sizeof outline), root);
    error.error_class = static_cast<int>(outline[0]);
    error.message.resize(outline[1]);
    co_await coll::bcast(team, bytes_at(error.message.data(), outline[1]), root);
    throw std::move(error);
}

Error at_own_rank(const Membership& members, Error error) {
    if (members.size() > 1)
        error.message = fmt::format("at rank {}: {}", members.rank, error.message);
    return error;
}

} // namespace cohort
