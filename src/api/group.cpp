/// Groups.
#include "api/group.hpp"

#include "api/entry.hpp"
#include "engine/engine.hpp"
#include "group/algebra.hpp"

namespace cohort::api {
namespace {

template <typename T>
std::span<T> first_n(Array<T> array, int n) {
    return array.first(not_negative(n, "n", MPI_ERR_ARG));
}

std::vector<RankRange> triplets(Array<int[3]> ranges, int n) {
    std::vector<RankRange> result;
    for (const auto& [first, last, stride] : first_n(ranges, n))
        result.push_back({first, last, stride});
    return result;
}

Ref<Session> session_of(const GroupObject& first, const GroupObject& second) {
    return first.session ? first.session : second.session;
}

} // namespace

void store_group_handle(MPI_Group& result, Group group, Ref<Session> session) {
    if (group.empty())
        result = MPI_GROUP_EMPTY;
    else
        store_handle(result, make<GroupObject>(std::move(group), std::move(session)));
}

void Group_size(const GroupObject& group, int& size) {
    size = group.group.size();
}

void Group_rank(const GroupObject& group, int& rank) {
    rank = group.group.rank_of(engine().self);
}

void Group_translate_ranks(const GroupObject& from, int n, Array<const int> ranks, const GroupObject& to,
                           Array<int> translated) {
    const std::span<int> results = first_n(translated, n);
    for (std::size_t index = 0; const int rank : first_n(ranks, n))
        results[index++] = translate(from.group, rank, to.group);
}

void Group_compare(const GroupObject& first, const GroupObject& second, int& result) {
    result = compare(first.group, second.group);
}

void Group_union(const GroupObject& first, const GroupObject& second, MPI_Group& result) {
    store_group_handle(result, union_of(first.group, second.group), session_of(first, second));
}

void Group_intersection(const GroupObject& first, const GroupObject& second, MPI_Group& result) {
    store_group_handle(result, intersection(first.group, second.group), session_of(first, second));
}

void Group_difference(const GroupObject& first, const GroupObject& second, MPI_Group& result) {
    store_group_handle(result, difference(first.group, second.group), session_of(first, second));
}

void Group_incl(const GroupObject& group, int n, Array<const int> ranks, MPI_Group& result) {
    store_group_handle(result, include(group.group, first_n(ranks, n)), group.session);
}

void Group_excl(const GroupObject& group, int n, Array<const int> ranks, MPI_Group& result) {
    store_group_handle(result, exclude(group.group, first_n(ranks, n)), group.session);
}

void Group_range_incl(const GroupObject& group, int n, Array<int[3]> ranges, MPI_Group& result) {
    store_group_handle(result, include(group.group, triplets(ranges, n)), group.session);
}

void Group_range_excl(const GroupObject& group, int n, Array<int[3]> ranges, MPI_Group& result) {
    store_group_handle(result, exclude(group.group, triplets(ranges, n)), group.session);
}

void Group_free(MPI_Group& group) {
    resolve(group, "group");
    release_handle(group);
}

} // namespace cohort::api

#include "group.inc"
