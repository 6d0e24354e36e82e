#include "comm/tags.hpp"

#include <array>

namespace cohort {
namespace {

// In the order of CollectiveKind.
// clang-format off
constexpr std::array collective_names{
    "barrier", "bcast", "gather", "gatherv", "scatter", "scatterv", "allgather", "allgatherv", "alltoall", "alltoallv",
    "alltoallw", "reduce", "allreduce", "reduce_scatter", "reduce_scatter_block", "scan", "exscan",
    "neighbor_allgather", "neighbor_allgatherv", "neighbor_alltoall", "neighbor_alltoallv", "neighbor_alltoallw",
    "dist_graph_create", "comm_dup", "comm_split", "comm_create", "comm_create_group", "comm_create_from_group",
    "intercomm_create", "intercomm_merge", "comm_disconnect", "finalize", "win_create", "win_free", "win_fence",
    "win_post", "win_complete", "file_open", "file_close", "file_sync", "file_set_size or file_preallocate",
    "file_set_view", "file_set_info", "file_set_atomicity", "file_seek_shared", "an ordered access",
    "a collective read", "a collective read", "a collective write", "the gathering of the profile",
    "the check of a collective", "comm_agree or comm_shrink", "intercomm_create", "a one-sided operation"};
// clang-format on
static_assert(collective_names.size() == static_cast<std::size_t>(CollectiveKind::one_sided) + 1);

} // namespace

std::string_view describe_internal_tag(Tag tag) {
    const std::optional<CollectiveKind> kind = collective_kind_of(tag);
    if (!kind)
        return "a partitioned transfer";
    const auto index = static_cast<std::size_t>(*kind);
    return index < collective_names.size() ? collective_names[index] : "an unknown operation";
}

} // namespace cohort
