/// Making intercommunicators, and making others from them, on five ranks: 0, 2 and 4 face 3 and 1.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

namespace {

bool is_even() {
    return rank_in() % 2 == 0;
}

Ranks side(bool even) {
    return even ? Ranks{0, 2, 4} : Ranks{3, 1};
}

OwnedGroup side_group(bool even) {
    return subgroup(group_of(MPI_COMM_WORLD), side(even));
}

/// Its leaders are world ranks 2 and 3.
OwnedComm make_intercommunicator() {
    OwnedComm own;
    OwnedComm inter;
    MPI_Comm_create(MPI_COMM_WORLD, side_group(is_even()), own.out());
    const bool leads = rank_in() == 2 || rank_in() == 3;
    MPI_Intercomm_create(own, is_even() ? 1 : 0, leads ? MPI_COMM_WORLD : MPI_COMM_NULL, is_even() ? 3 : 2, 9,
                         inter.out());
    return inter;
}

void check_groups(MPI_Comm inter, const Ranks& local, const Ranks& remote) {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    OwnedGroup remote_group;
    MPI_Comm_remote_group(inter, remote_group.out());
    CHECK(ranks_in(world, group_of(inter)) == local);
    CHECK(ranks_in(world, remote_group) == remote);
    CHECK(gathered(rank_in(), inter) == remote);
}

} // namespace

TEST_CASE("an intercommunicator joins two groups, and only their leaders need the peer communicator") {
    check_groups(make_intercommunicator(), side(is_even()), side(!is_even()));
}

TEST_CASE("an intercommunicator can be made from two groups alone") {
    OwnedComm inter;
    MPI_Intercomm_create_from_groups(side_group(is_even()), 1, side_group(!is_even()), 1, "bridge", MPI_INFO_NULL,
                                     MPI_ERRORS_RETURN, inter.out());
    check_groups(inter, side(is_even()), side(!is_even()));

    MPI_Comm none = MPI_COMM_WORLD;
    MPI_Intercomm_create_from_groups(side_group(is_even()), 0, MPI_GROUP_EMPTY, 0, "bridge", MPI_INFO_NULL,
                                     MPI_ERRORS_RETURN, &none);
    CHECK(none == MPI_COMM_NULL);
}

TEST_CASE("merging puts the high group last, and both sides agree on an order when neither is higher") {
    const OwnedComm inter = make_intercommunicator();
    const auto merged = [&](int high) {
        OwnedComm all;
        MPI_Intercomm_merge(inter, high, all.out());
        return gathered(rank_in(), all);
    };
    CHECK(merged(is_even()) == Ranks{3, 1, 0, 2, 4});
    CHECK(merged(!is_even()) == Ranks{0, 2, 4, 3, 1});
    CHECK(merged(0) == Ranks{0, 2, 4, 3, 1});
    CHECK(merged(is_even() ? 2 : 1) == Ranks{0, 2, 4, 3, 1});
}

TEST_CASE("a duplicate of an intercommunicator is congruent with it") {
    const OwnedComm inter = make_intercommunicator();
    OwnedComm copy;
    OwnedComm later;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(inter, later.out(), &request);
    MPI_Comm_dup(inter, copy.out());
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_groups(copy, side(is_even()), side(!is_even()));
    check_groups(later, side(is_even()), side(!is_even()));

    int result = -1;
    MPI_Comm_compare(inter, copy, &result);
    CHECK(result == MPI_CONGRUENT);
    MPI_Comm_compare(inter, MPI_COMM_WORLD, &result);
    CHECK(result == MPI_UNEQUAL);
    MPI_Comm_disconnect(copy.out());
}

TEST_CASE("splitting an intercommunicator pairs equal colours, and a colour on one side only gives MPI_COMM_NULL") {
    const Ranks colors{1, 1, 2, MPI_UNDEFINED, 1};
    OwnedComm part;
    MPI_Comm_split(make_intercommunicator(), colors[rank_in()], -rank_in(), part.out());
    if (rank_in() == 2 || rank_in() == 3)
        CHECK(part.is_null());
    else if (is_even())
        check_groups(part, {4, 0}, {1});
    else
        check_groups(part, {1}, {4, 0});
}

TEST_CASE("splitting an intercommunicator by host keeps the two sides apart") {
    OwnedComm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
    Ranks opposite = gathered(rank_in(), host);
    std::erase_if(opposite, [](int rank) { return rank % 2 == rank_in() % 2; });

    OwnedComm part;
    MPI_Comm_split_type(make_intercommunicator(), MPI_COMM_TYPE_SHARED, rank_in(), MPI_INFO_NULL, part.out());
    CHECK(gathered(rank_in(), part) == opposite);
}

TEST_CASE("MPI_Comm_create on an intercommunicator takes a subgroup of each side") {
    const OwnedComm inter = make_intercommunicator();
    const Ranks ours = is_even() ? Ranks{4, 0} : Ranks{1, 3};
    OwnedComm part;
    MPI_Comm_create(inter, subgroup(group_of(MPI_COMM_WORLD), ours), part.out());
    if (rank_in() == 2)
        CHECK(part.is_null());
    else
        check_groups(part, ours, is_even() ? Ranks{1, 3} : Ranks{4, 0});

    MPI_Comm none = MPI_COMM_WORLD;
    MPI_Comm_create(inter, is_even() ? MPI_GROUP_EMPTY : static_cast<MPI_Group>(group_of(inter)), &none);
    CHECK(none == MPI_COMM_NULL);
}

TEST_CASE_METHOD(ReturningErrors, "calls for one kind of communicator refuse the other") {
    const OwnedComm inter = make_intercommunicator();
    MPI_Comm result = MPI_COMM_NULL;
    int size = 0;
    CHECK(class_of(MPI_Comm_remote_size(MPI_COMM_WORLD, &size)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Intercomm_merge(MPI_COMM_WORLD, 0, &result)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Comm_create_group(inter, group_of(inter), 0, &result)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Intercomm_create(inter, 0, MPI_COMM_WORLD, 0, 0, &result)) == MPI_ERR_COMM);
    MPI_Win window = MPI_WIN_NULL;
    CHECK(message_of(MPI_Win_create_dynamic(MPI_INFO_NULL, inter, &window)) ==
          "MPI_Win_create_dynamic: the intercommunicator has two groups, but a window needs an intracommunicator "
          "(MPI_ERR_COMM)");
}

TEST_CASE_METHOD(ReturningErrors, "groups that overlap, or a leader's bad argument, are an error on every rank") {
    MPI_Comm result = MPI_COMM_NULL;
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    CHECK(class_of(MPI_Intercomm_create_from_groups(world, 0, side_group(true), 0, "overlap", MPI_INFO_NULL,
                                                    MPI_ERRORS_RETURN, &result)) == MPI_ERR_GROUP);
    CHECK(class_of(MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_WORLD, 1, 0, &result)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Intercomm_create(MPI_COMM_WORLD, 0, MPI_COMM_NULL, 1, 0, &result)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Intercomm_create(MPI_COMM_WORLD, 5, MPI_COMM_WORLD, 1, 0, &result)) == MPI_ERR_RANK);
}
