/// Making, comparing and freeing intracommunicators, on five ranks.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <sched.h>

#include <algorithm>
#include <thread>

namespace {

/// The world ranks of the members. Empty for MPI_COMM_NULL.
Ranks members(MPI_Comm comm) {
    return gathered(rank_in(), comm);
}

OwnedGroup of_world(const Ranks& ranks) {
    return subgroup(group_of(MPI_COMM_WORLD), ranks);
}

int compared(MPI_Comm one, MPI_Comm other) {
    int result = -1;
    MPI_Comm_compare(one, other, &result);
    return result;
}

std::string name_of(MPI_Comm comm) {
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = -1;
    MPI_Comm_get_name(comm, name.data(), &length);
    return {name.data(), static_cast<std::size_t>(length)};
}

} // namespace

TEST_CASE("a split orders by key and then by old rank, and leaves out MPI_UNDEFINED") {
    const Ranks colors{7, 0, 7, MPI_UNDEFINED, 7};
    const Ranks keys{5, 0, -9, 0, 5};
    const std::vector<Ranks> expected{{2, 0, 4}, {1}, {2, 0, 4}, {}, {2, 0, 4}};
    OwnedComm part;
    MPI_Comm_split(MPI_COMM_WORLD, colors[rank_in()], keys[rank_in()], part.out());
    CHECK(members(part) == expected[rank_in()]);
}

TEST_CASE("every constructor gives MPI_COMM_NULL when no rank is a member") {
    std::array<MPI_Comm, 5> results{};
    MPI_Comm_split(MPI_COMM_WORLD, MPI_UNDEFINED, 0, &results[0]);
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_UNDEFINED, 0, MPI_INFO_NULL, &results[1]);
    MPI_Comm_create(MPI_COMM_WORLD, MPI_GROUP_EMPTY, &results[2]);
    MPI_Comm_create_group(MPI_COMM_WORLD, MPI_GROUP_EMPTY, 0, &results[3]);
    MPI_Comm_create_from_group(MPI_GROUP_EMPTY, "nobody", MPI_INFO_NULL, MPI_ERRORS_RETURN, &results[4]);
    for (MPI_Comm result : results)
        CHECK(result == MPI_COMM_NULL);
}

TEST_CASE("MPI_Comm_create takes a different group on each rank") {
    const std::vector<Ranks> given{{3, 0, 4}, {1}, {3, 0, 4}, {3, 0, 4}, {3, 0, 4}};
    OwnedComm comm;
    MPI_Comm_create(MPI_COMM_WORLD, of_world(given[rank_in()]), comm.out());
    CHECK(members(comm) == (rank_in() == 2 ? Ranks{} : given[rank_in()]));
}

TEST_CASE("MPI_Comm_create_group involves only the members, and leaves the parent's messages alone") {
    constexpr int tag = 3;
    const Ranks chosen{4, 1, 2};
    int received = -1;
    MPI_Request wildcard = MPI_REQUEST_NULL;
    OwnedComm parent;
    MPI_Comm_dup(MPI_COMM_WORLD, parent.out());
    MPI_Irecv(&received, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, parent, &wildcard);
    if (rank_in() != 0 && rank_in() != 3) {
        OwnedComm comm;
        MPI_Comm_create_group(parent, of_world(chosen), tag, comm.out());
        CHECK(members(comm) == chosen);
    }
    const int rank = rank_in();
    MPI_Send(&rank, 1, MPI_INT, rank, tag, parent);
    MPI_Wait(&wildcard, MPI_STATUS_IGNORE);
    CHECK(received == rank);
}

TEST_CASE("overlapping groups may use one tag one after the other") {
    const std::vector<Ranks> groups{{0, 1, 2}, {2, 1}, {4, 2, 3, 1}, {1, 0}, {3, 4, 0, 2, 1}, {2, 4}};
    for (int round = 0; round < 20; ++round) {
        for (const Ranks& chosen : groups) {
            if (std::find(chosen.begin(), chosen.end(), rank_in()) == chosen.end())
                continue;
            OwnedComm comm;
            if (round % 2 == 0)
                MPI_Comm_create_group(MPI_COMM_WORLD, of_world(chosen), 0, comm.out());
            else
                MPI_Comm_create_from_group(of_world(chosen), "same", MPI_INFO_NULL, MPI_ERRORS_RETURN, comm.out());
            REQUIRE(members(comm) == chosen);
        }
    }
}

TEST_CASE_METHOD(ReturningErrors, "a group that reaches outside the parent is an error") {
    OwnedComm half;
    MPI_Comm_split(MPI_COMM_WORLD, rank_in() % 2, 0, half.out());
    MPI_Comm result = MPI_COMM_NULL;
    CHECK(class_of(MPI_Comm_create(half, group_of(MPI_COMM_WORLD), &result)) == MPI_ERR_GROUP);
    CHECK(class_of(MPI_Comm_create_group(half, group_of(MPI_COMM_WORLD), 0, &result)) == MPI_ERR_GROUP);
    CHECK(class_of(MPI_Comm_create_group(half, group_of(half), -2, &result)) == MPI_ERR_TAG);
    CHECK(class_of(MPI_Comm_split(half, -2, 0, &result)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_Comm_split_type(half, 12345, 0, MPI_INFO_NULL, &result)) == MPI_ERR_ARG);
}

TEST_CASE("several nonblocking duplicates may be pending while others are made") {
    std::array<OwnedComm, 4> copies;
    std::array<MPI_Request, 4> requests{};
    for (std::size_t index = 0; index < copies.size(); ++index)
        MPI_Comm_idup(MPI_COMM_WORLD, copies[index].out(), &requests[index]);
    OwnedComm meanwhile;
    MPI_Comm_dup(MPI_COMM_WORLD, meanwhile.out());
    CHECK(members(meanwhile) == ranks_below(5));

    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    for (int index = 0; index < 4; ++index)
        MPI_Isend(&"abcd"[index], 1, MPI_CHAR, (rank_in() + 1) % 5, 0, copies[index], &requests[index]);
    std::string received(4, ' ');
    for (int index = 3; index >= 0; --index)
        MPI_Recv(&received[index], 1, MPI_CHAR, MPI_ANY_SOURCE, 0, copies[index], MPI_STATUS_IGNORE);
    MPI_Waitall(4, requests.data(), MPI_STATUSES_IGNORE);
    CHECK(received == "abcd");
}

TEST_CASE_METHOD(ReturningErrors, "a nonblocking duplicate cannot communicate before it is complete") {
    OwnedComm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(MPI_COMM_WORLD, copy.out(), &request);
    CHECK(
        message_of(MPI_Barrier(copy)) ==
        "MPI_Barrier: comm comes from MPI_Comm_idup, and cannot be used until that request is complete (MPI_ERR_COMM)");
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(members(copy) == ranks_below(5));
}

TEST_CASE("local calls work on a nonblocking duplicate before it is complete") {
    OwnedComm ring;
    const int length = 5;
    const int periodic = 1;
    MPI_Cart_create(MPI_COMM_WORLD, 1, &length, &periodic, 0, ring.out());
    OwnedComm copy;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_in() != 0) // So that rank 0 has heard from nobody.
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_idup(ring, copy.out(), &request);

    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    MPI_Comm_set_name(copy, "early");
    MPI_Comm_set_info(copy, info_with({{"mpi_assert_exact_length", "true"}}));
    int key = MPI_KEYVAL_INVALID;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &key, nullptr);
    MPI_Comm_set_attr(copy, key, &key);
    CHECK(rank_in(copy) == rank_in());
    CHECK(ranks_in(group_of(MPI_COMM_WORLD), group_of(copy)) == ranks_below(5));
    CHECK(compared(copy, ring) == MPI_CONGRUENT);
    int source = -1;
    int destination = -1;
    MPI_Cart_shift(copy, 0, 1, &source, &destination);
    CHECK(destination == (rank_in() + 1) % 5);
    int bytes = 0;
    MPI_Pack_size(2, MPI_INT, copy, &bytes);
    CHECK(bytes == 8);
    CHECK(class_of(MPI_Send(nullptr, 0, MPI_INT, 0, 0, copy)) == MPI_ERR_COMM);

    if (rank_in() == 0)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(class_of(MPI_Send(nullptr, 0, MPI_INT, 5, 0, copy)) == MPI_ERR_RANK);
    CHECK(name_of(copy) == "early");
    CHECK(hint_of(copy, "mpi_assert_exact_length") == "true");
    void* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(copy, key, static_cast<void*>(&value), &found);
    CHECK(value == &key);
    CHECK(members(copy) == ranks_below(5));
    MPI_Comm_free_keyval(&key);
}

TEST_CASE("a nonblocking duplicate can be freed before it is complete") {
    MPI_Comm copy = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup(MPI_COMM_WORLD, &copy, &request);
    MPI_Comm_free(&copy);
    CHECK(copy == MPI_COMM_NULL);
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
}

TEST_CASE("communicators compare by context, order and members") {
    OwnedComm copy;
    OwnedComm reversed;
    MPI_Comm_dup(MPI_COMM_WORLD, copy.out());
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), reversed.out());
    CHECK(compared(copy, copy) == MPI_IDENT);
    CHECK(compared(MPI_COMM_WORLD, copy) == MPI_CONGRUENT);
    CHECK(compared(MPI_COMM_WORLD, reversed) == MPI_SIMILAR);
    CHECK(compared(MPI_COMM_WORLD, MPI_COMM_SELF) == MPI_UNEQUAL);
}

TEST_CASE("a name is cut to fit and is not passed on, and no communicator has a parent") {
    OwnedComm copy;
    MPI_Comm_dup(MPI_COMM_WORLD, copy.out());
    CHECK(name_of(MPI_COMM_WORLD) == "MPI_COMM_WORLD");
    CHECK(name_of(MPI_COMM_NULL) == "MPI_COMM_NULL");
    CHECK(name_of(copy).empty());
    MPI_Comm_set_name(copy, " rows  ");
    CHECK(name_of(copy) == " rows");
    MPI_Comm_set_name(copy, std::string(1000, 'x').c_str());
    CHECK(name_of(copy) == std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));

    MPI_Comm parent = MPI_COMM_WORLD;
    MPI_Comm_get_parent(&parent);
    CHECK(parent == MPI_COMM_NULL);
}

TEST_CASE("the standard's hints are kept and updated, others are dropped, and a duplicate starts afresh") {
    OwnedComm hinted;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, info_with({{"mpi_assert_no_any_tag", "true"}, {"colour", "red"}}),
                            hinted.out(), &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(hint_of(hinted, "mpi_assert_exact_length") == "false");
    MPI_Comm_set_info(hinted, info_with({{"mpi_assert_exact_length", " true"}, {"mpi_assert_no_any_tag", "maybe"}}));
    CHECK(hint_of(hinted, "mpi_assert_exact_length") == "true");
    CHECK(hint_of(hinted, "mpi_assert_no_any_tag") == "true");
    CHECK(hint_of(hinted, "colour") == "(none)");

    OwnedComm copy;
    MPI_Comm_dup(hinted, copy.out());
    CHECK(hint_of(copy, "mpi_assert_no_any_tag") == "false");
    OwnedComm other;
    MPI_Comm_dup_with_info(hinted, info_with({{"mpi_assert_no_any_source", "true"}}), other.out());
    CHECK(hint_of(other, "mpi_assert_no_any_source") == "true");
    CHECK(hint_of(other, "mpi_assert_no_any_tag") == "false");
}

TEST_CASE("operations that are pending when their communicator is freed complete") {
    const std::vector<int> sent(100'000, rank_in());
    std::vector<int> received(sent.size(), -1);
    std::array<MPI_Request, 2> requests{};
    {
        OwnedComm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, comm.out());
        MPI_Irecv(received.data(), 100'000, MPI_INT, MPI_ANY_SOURCE, 0, comm, &requests[0]);
        MPI_Isend(sent.data(), 100'000, MPI_INT, (rank_in() + 1) % 5, 0, comm, &requests[1]);
    }
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    CHECK(received.back() == (rank_in() + 4) % 5);
}

TEST_CASE("a message for a freed communicator never matches on the next one that is made") {
    OwnedComm old;
    MPI_Comm_dup(MPI_COMM_WORLD, old.out());
    const int rank = rank_in();
    if (rank == 0)
        MPI_Send(&rank, 1, MPI_INT, 1, 0, old);
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 1)
        MPI_Comm_free(old.out());

    OwnedComm successor;
    MPI_Comm_dup(MPI_COMM_WORLD, successor.out());
    if (rank == 0) {
        MPI_Send(&rank, 1, MPI_INT, 1, 1, old);
        MPI_Send(&rank, 1, MPI_INT, 1, 2, successor);
    } else if (rank == 1) {
        MPI_Status status;
        int value = -1;
        MPI_Recv(&value, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, successor, &status);
        CHECK(status.MPI_TAG == 2);
    }
}

TEST_CASE_METHOD(ReturningErrors, "disconnecting completes a send whose request was freed") {
    OwnedComm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, comm.out());
    std::vector<int> data(1'000'000, rank_in());
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank_in() == 0)
        MPI_Isend(data.data(), 1'000'000, MPI_INT, 1, 0, comm, &request);
    else
        MPI_Irecv(data.data(), 1'000'000, MPI_INT, rank_in() == 1 ? 0 : MPI_PROC_NULL, 0, comm, &request);
    MPI_Request_free(&request);
    MPI_Comm_disconnect(comm.out());
    CHECK(comm.is_null());
    CHECK(data.back() == (rank_in() == 1 ? 0 : rank_in()));

    MPI_Comm world = MPI_COMM_WORLD;
    CHECK(class_of(MPI_Comm_disconnect(&world)) == MPI_ERR_COMM);
    CHECK(class_of(MPI_Comm_free(&world)) == MPI_ERR_COMM);
}

TEST_CASE("threads build communicators from different parents at once", "[.threads]") {
    std::array<OwnedComm, 3> parents;
    for (OwnedComm& parent : parents)
        MPI_Comm_dup(MPI_COMM_WORLD, parent.out());
    const int rank = rank_in();
    std::array<int, 3> right_rounds{};
    std::array<std::thread, 3> threads;
    for (int index = 0; index < 3; ++index) {
        threads[index] = std::thread([&, index] {
            for (int round = 0; round < 20; ++round) {
                OwnedComm reversed;
                OwnedComm copy;
                OwnedComm again;
                MPI_Comm_split(parents[index], 0, -rank, reversed.out());
                MPI_Comm_dup(reversed, copy.out());
                MPI_Comm_create_group(MPI_COMM_WORLD, group_of(copy), index, again.out());
                const int base = 100 * index;
                right_rounds[index] +=
                    gathered(base + rank, again) == Ranks{base + 4, base + 3, base + 2, base + 1, base};
            }
        });
    }
    for (std::thread& thread : threads)
        thread.join();
    CHECK(right_rounds == std::array{20, 20, 20});
}

TEST_CASE("a split by hardware thread follows the binding that a rank has given itself") {
    cpu_set_t original;
    cpu_set_t single;
    const int cpu = sched_getcpu();
    CPU_ZERO(&single);
    CPU_SET(cpu, &single);
    REQUIRE(sched_getaffinity(0, sizeof original, &original) == 0);
    REQUIRE(sched_setaffinity(0, sizeof single, &single) == 0);

    OwnedComm host;
    OwnedComm thread;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_HW_GUIDED, 0, info_with({{"mpi_hw_resource_type", "hwloc://PU"}}),
                        thread.out());
    sched_setaffinity(0, sizeof original, &original);
    CHECK(gathered(cpu, thread) == Ranks(std::ranges::count(gathered(cpu, host), cpu), cpu));
}
