/// The layout of the tags in a communicator's internal matching context.
///
///     bit 62   bits 61 to 31               bits 30 to 8   bits 7 to 0
///     0        which call of its kind it is               CollectiveKind
///     1        which pair of requests      the program's tag                 (a partitioned transfer)
#pragma once

#include "p2p/envelope.hpp"

#include <optional>
#include <string_view>

namespace cohort {

/// Part of a collective's tag, so that ranks which make different calls wait for each other instead of mixing data.
/// Tools see the numbers up to `neighbor_alltoallw` in events (docs/tools.md).
enum class CollectiveKind : std::uint8_t {
    barrier,
    bcast,
    gather,
    gatherv,
    scatter,
    scatterv,
    allgather,
    allgatherv,
    alltoall,
    alltoallv,
    alltoallw,
    reduce,
    allreduce,
    reduce_scatter,
    reduce_scatter_block,
    scan,
    exscan,
    neighbor_allgather,
    neighbor_allgatherv,
    neighbor_alltoall,
    neighbor_alltoallv,
    neighbor_alltoallw,
    dist_graph_create,
    dup,
    split,
    create,
    create_group,
    create_from_group,
    connect,
    merge,
    disconnect,
    finalize,
    window_create,
    window_free,
    window_fence,
    window_post,
    window_complete,
    file_open,
    file_close,
    file_sync,
    file_resize,
    file_set_view,
    file_set_info,
    file_set_atomicity,
    file_seek_shared,
    file_ordered,
    file_read,
    file_read_reply,
    file_write,
    profile,
    check,
    agreement, ///< Only in hang reports, since it goes by control messages.
    bridge,
    one_sided,
};

constexpr Tag partitioned_bit = Tag{1} << 62;

/// `call` tells calls of one kind apart: a count or a hash, of which the low 54 bits are used.
constexpr Tag collective_tag(CollectiveKind kind, std::uint64_t call = 0) {
    return static_cast<Tag>(call << 8 & (partitioned_bit - 1)) | static_cast<Tag>(kind);
}

/// `pair` counts the earlier requests with the same peer and `user_tag`, since they match in the order of their making.
constexpr Tag partitioned_tag(Tag pair, int user_tag) {
    return partitioned_bit | pair << 31 | user_tag;
}

constexpr int user_tag_of(Tag partitioned) {
    return static_cast<int>(partitioned & 0x7fffffff);
}

/// Nothing for a partitioned transfer.
constexpr std::optional<CollectiveKind> collective_kind_of(Tag tag) {
    return (tag & partitioned_bit) != 0 ? std::nullopt : std::optional(static_cast<CollectiveKind>(tag & 0xff));
}

constexpr std::uint64_t call_of(Tag collective) {
    return static_cast<std::uint64_t>(collective) >> 8;
}

/// Whether messages with this internal tag are part of a call in which all members of the communicator take part.
constexpr bool is_for_all_members(Tag tag) {
    using enum CollectiveKind;
    const std::optional<CollectiveKind> kind = collective_kind_of(tag);
    return kind && kind != create_group && kind != agreement && kind != bridge && kind != one_sided;
}

/// What an internal tag is used for, as in "allreduce" or "a partitioned transfer".
std::string_view describe_internal_tag(Tag tag);

} // namespace cohort
