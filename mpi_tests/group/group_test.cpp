/// The group calls, on five ranks. The algebra behind them has property tests of its own, in unit/group_test.cpp.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

namespace {

Ranks in_world(MPI_Group group) {
    return ranks_in(group_of(MPI_COMM_WORLD), group);
}

} // namespace

TEST_CASE("each group constructor orders its members as the standard says") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    const OwnedGroup first = subgroup(world, {3, 0, 4});
    const OwnedGroup second = subgroup(world, {4, 1, 3});
    const Ranks some{4, 1};
    int ranges[2][3] = {{4, 1, -2}, {1, 1, 1}};
    std::array<OwnedGroup, 6> results;

    MPI_Group_union(first, second, results[0].out());
    MPI_Group_intersection(second, first, results[1].out());
    MPI_Group_difference(first, second, results[2].out());
    MPI_Group_excl(world, 2, some.data(), results[3].out());
    MPI_Group_range_incl(world, 2, ranges, results[4].out());
    MPI_Group_range_excl(world, 2, ranges, results[5].out());

    CHECK(in_world(results[0]) == Ranks{3, 0, 4, 1});
    CHECK(in_world(results[1]) == Ranks{4, 3});
    CHECK(in_world(results[2]) == Ranks{0});
    CHECK(in_world(results[3]) == Ranks{0, 2, 3});
    CHECK(in_world(results[4]) == Ranks{4, 2, 1});
    CHECK(in_world(results[5]) == Ranks{0, 3});
}

TEST_CASE("a process outside a group has the rank MPI_UNDEFINED, and MPI_PROC_NULL translates to itself") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    const OwnedGroup group = subgroup(world, {3, 0, 4});
    const Ranks expected{1, MPI_UNDEFINED, MPI_UNDEFINED, 0, 2};

    int rank = -1;
    MPI_Group_rank(group, &rank);
    CHECK(rank == expected[rank_in()]);

    Ranks ranks{MPI_PROC_NULL, 1, 4};
    MPI_Group_translate_ranks(world, 3, ranks.data(), group, ranks.data());
    CHECK(ranks == Ranks{MPI_PROC_NULL, MPI_UNDEFINED, 2});
}

TEST_CASE("groups compare by their members and then by their order") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    const auto compared = [&](const Ranks& ranks) {
        int result = -1;
        MPI_Group_compare(world, subgroup(world, ranks), &result);
        return result;
    };
    CHECK(compared({0, 1, 2, 3, 4}) == MPI_IDENT);
    CHECK(compared({0, 1, 2, 4, 3}) == MPI_SIMILAR);
    CHECK(compared({0, 1, 2, 3}) == MPI_UNEQUAL);
}

TEST_CASE("an empty result is MPI_GROUP_EMPTY, which survives being freed") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    MPI_Group nobody = MPI_GROUP_NULL;
    MPI_Group_difference(world, world, &nobody);
    CHECK(nobody == MPI_GROUP_EMPTY);
    CHECK(MPI_Group_free(&nobody) == MPI_SUCCESS);
    CHECK(nobody == MPI_GROUP_NULL);

    MPI_Group_incl(world, 0, nullptr, &nobody);
    CHECK(nobody == MPI_GROUP_EMPTY);
    OwnedGroup everybody;
    MPI_Group_union(nobody, world, everybody.out());
    CHECK(in_world(everybody) == ranks_below(5));
}

TEST_CASE_METHOD(ReturningErrors, "bad arguments of the group calls are errors of the right class") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    MPI_Group result = MPI_GROUP_NULL;
    const Ranks twice{1, 1};
    const int outside = 5;
    int no_stride[1][3] = {{0, 4, 0}};

    CHECK(class_of(MPI_Group_incl(world, 2, twice.data(), &result)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Group_excl(world, 1, &outside, &result)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Group_incl(world, -1, &outside, &result)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Group_range_excl(world, 1, nullptr, &result)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Group_range_incl(world, 1, no_stride, &result)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Group_union(world, MPI_GROUP_NULL, &result)) == MPI_ERR_GROUP);
    CHECK(result == MPI_GROUP_NULL);

    MPI_Group freed = subgroup(world, {0});
    CHECK(class_of(MPI_Group_free(&freed)) == MPI_ERR_GROUP);
}
