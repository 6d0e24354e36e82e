/// Collectives between two groups of different sizes.
#include "coll/forms.hpp"

namespace {

/// Every third rank against the others.
struct Sides {
    Sides() {
        OwnedComm half;
        MPI_Comm_split(MPI_COMM_WORLD, is_first ? 0 : 1, 0, half.out());
        MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, is_first ? 1 : 0, 0, owned.out());
        comm = owned;
        remote = gathered(own, comm);
        remote_size = static_cast<int>(remote.size());
        remote_sum = std::accumulate(remote.begin(), remote.end(), 0);
    }

    const int own = rank_in();
    const bool is_first = own % 3 == 0;
    OwnedComm owned;
    MPI_Comm comm;
    Ints remote; ///< World ranks.
    int remote_size;
    int remote_sum;
};

TEST_CASE("a rooted collective reaches the remote group, and the rest of the root's group takes no part") {
    const Form form = each_form();
    const bool first_has_root = GENERATE(true, false);
    const Sides sides;
    MPI_Comm comm = sides.comm;
    int value = sides.own;

    if (sides.is_first != first_has_root) {
        const int root = sides.remote_size - 1;
        CALL(form, Reduce, Ireduce, &value, nullptr, 1, MPI_INT, MPI_SUM, root, comm);
        CALL(form, Gather, Igather, &value, 1, MPI_INT, nullptr, 0, MPI_DATATYPE_NULL, root, comm);
        CALL(form, Bcast, Ibcast, &value, 1, MPI_INT, root, comm);
        REQUIRE(value == sides.remote.back());
        CALL(form, Scatter, Iscatter, nullptr, 0, MPI_DATATYPE_NULL, &value, 1, MPI_INT, root, comm);
        REQUIRE(value == sides.own);
    } else if (rank_in(comm) == size_of(comm) - 1) {
        int sum = 0;
        Ints all(sides.remote_size);
        CALL(form, Reduce, Ireduce, nullptr, &sum, 1, MPI_INT, MPI_SUM, MPI_ROOT, comm);
        CALL(form, Gather, Igather, nullptr, 0, MPI_DATATYPE_NULL, all.data(), 1, MPI_INT, MPI_ROOT, comm);
        CALL(form, Bcast, Ibcast, &value, 1, MPI_INT, MPI_ROOT, comm);
        CALL(form, Scatter, Iscatter, all.data(), 1, MPI_INT, nullptr, 0, MPI_DATATYPE_NULL, MPI_ROOT, comm);
        REQUIRE(sum == sides.remote_sum);
        REQUIRE(all == sides.remote);
    } else {
        MPI_Datatype none = MPI_DATATYPE_NULL;
        CALL(form, Reduce, Ireduce, nullptr, nullptr, 1, none, MPI_OP_NULL, MPI_PROC_NULL, comm);
        CALL(form, Gather, Igather, nullptr, 1, none, nullptr, 1, none, MPI_PROC_NULL, comm);
        CALL(form, Bcast, Ibcast, nullptr, 1, none, MPI_PROC_NULL, comm);
        CALL(form, Scatter, Iscatter, nullptr, 1, none, nullptr, 1, none, MPI_PROC_NULL, comm);
    }
    call_in_manner(form.manner, MPI_Barrier, MPI_Ibarrier, MPI_Barrier_init, comm);
}

TEST_CASE("each group gets what the other contributes") {
    const Form form = each_form();
    const Sides sides;
    MPI_Comm comm = sides.comm;
    const Counts ones = Ints(sides.remote_size, 1);
    const Counts places = ranks_below(sides.remote_size);

    int sum = 0;
    CALL(form, Allreduce, Iallreduce, &sides.own, &sum, 1, MPI_INT, MPI_SUM, comm);
    REQUIRE(sum == sides.remote_sum);

    Ints all(sides.remote_size, -1);
    CALL(form, Allgather, Iallgather, &sides.own, 1, MPI_INT, all.data(), 1, MPI_INT, comm);
    REQUIRE(all == sides.remote);

    all.assign(sides.remote_size, -1);
    CALL(form, Allgatherv, Iallgatherv, &sides.own, 1, MPI_INT, all.data(), ones, places, MPI_INT, comm);
    REQUIRE(all == sides.remote);

    CALL(form, Alltoall, Ialltoall, sides.remote.data(), 1, MPI_INT, all.data(), 1, MPI_INT, comm);
    REQUIRE(all == Ints(sides.remote_size, sides.own));

    // Both groups' vectors must be equally long, so each member gets as many elements as the other group has members.
    const int share = sides.remote_size;
    const Ints input = table_of(share * size_of(comm), [&](int index) { return index * sides.own; });
    CALL(form, Reduce_scatter_block, Ireduce_scatter_block, input.data(), all.data(), share, MPI_INT, MPI_SUM, comm);
    REQUIRE(all == table_of(share, [&](int index) { return (rank_in(comm) * share + index) * sides.remote_sum; }));
}

TEST_CASE("what the standard does not define on an intercommunicator is refused") {
    const Sides sides;
    MPI_Comm_set_errhandler(sides.comm, MPI_ERRORS_RETURN);
    int value = 0;
    REQUIRE(class_of(MPI_Scan(&sides.own, &value, 1, MPI_INT, MPI_SUM, sides.comm)) == MPI_ERR_COMM);
    REQUIRE(class_of(MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, sides.comm)) == MPI_ERR_BUFFER);
    REQUIRE(class_of(MPI_Bcast(&value, 1, MPI_INT, sides.remote_size, sides.comm)) == MPI_ERR_ROOT);
}

} // namespace
