/// Bad arguments are named, and the communicator works on afterwards.
#include "coll/forms.hpp"

namespace {

const MPI_Comm world = MPI_COMM_WORLD; // NOLINT(misc-misplaced-const)

void require_error(int code, int error_class, const std::string& words) {
    INFO(message_of(code));
    REQUIRE(class_of(code) == error_class);
    REQUIRE(message_of(code).find(words) != std::string::npos);
}

TEST_CASE("a bad argument of a collective is refused before anything is sent") {
    const ReturningErrors returning;
    Ints sent(2 * static_cast<std::size_t>(size_of()));
    Ints received = sent;
    int* in = sent.data();
    int* out = received.data();
    const Ints ones(size_of(), 1);
    const Ints places = ranks_below(size_of());
    Ints negative = ones;
    negative[1] = -3;

    require_error(MPI_Bcast(out, 1, MPI_INT, 99, world), MPI_ERR_ROOT, "root 99 is not in MPI_COMM_WORLD");
    require_error(MPI_Bcast(out, 1, MPI_INT, MPI_ROOT, world), MPI_ERR_ROOT, "has ranks 0-");
    require_error(MPI_Bcast(out, -1, MPI_INT, 0, world), MPI_ERR_COUNT, "-1");
    require_error(MPI_Bcast(nullptr, 1, MPI_INT, 0, world), MPI_ERR_BUFFER, "null pointer");
    require_error(MPI_Allreduce(in, in, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER, "pass MPI_IN_PLACE");
    require_error(MPI_Exscan(in, in, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER, "pass MPI_IN_PLACE");
    require_error(MPI_Allreduce(in, MPI_IN_PLACE, 1, MPI_INT, MPI_SUM, world), MPI_ERR_BUFFER, "recvbuf");
    require_error(MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, world), MPI_ERR_OP, "not defined on MPI_FLOAT");
    require_error(MPI_Scan(in, out, 1, MPI_INT, MPI_REPLACE, world), MPI_ERR_OP, "one-sided");
    require_error(MPI_Allgather(in, 2, MPI_INT, out, 1, MPI_INT, world), MPI_ERR_TRUNCATE, "sends itself 8 bytes");
    require_error(MPI_Alltoall(in, 1, MPI_INT, out, 2, MPI_INT, world), MPI_ERR_COUNT, "describe 8");
    require_error(MPI_Allgatherv(in, 1, MPI_INT, out, negative.data(), places.data(), MPI_INT, world), MPI_ERR_COUNT,
                  "recvcounts[1] is -3");
    require_error(MPI_Allgatherv(in, 1, MPI_INT, out, ones.data(), nullptr, MPI_INT, world), MPI_ERR_ARG, "displs");
    require_error(MPI_Allgatherv(in, 1, MPI_INT, nullptr, ones.data(), ones.data(), MPI_INT, world), MPI_ERR_BUFFER,
                  "recvbuf is a null pointer");
    require_error(MPI_Reduce_scatter(in, out, nullptr, MPI_INT, MPI_SUM, world), MPI_ERR_ARG, "recvcounts");
    require_error(MPI_Neighbor_alltoall(in, 1, MPI_INT, out, 1, MPI_INT, world), MPI_ERR_TOPOLOGY, "no topology");
    require_error(MPI_Ibarrier(world, nullptr), MPI_ERR_ARG, "request");

    MPI_Allreduce(ones.data(), out, 1, MPI_INT, MPI_SUM, world);
    REQUIRE(*out == size_of());
}

TEST_CASE("a rank whose count in a bcast differs from the root's is told so") {
    const ReturningErrors returning;
    const bool is_root = rank_in() == 0;
    Ints data(3, rank_in());

    const bool is_short = rank_in() == size_of() - 1;
    REQUIRE(class_of(MPI_Bcast(data.data(), is_short ? 1 : 2, MPI_INT, 0, world)) ==
            (is_short ? MPI_ERR_TRUNCATE : MPI_SUCCESS));
    REQUIRE(data[1] == (is_short ? rank_in() : 0));
    REQUIRE(class_of(MPI_Bcast(data.data(), is_root ? 2 : 3, MPI_INT, 0, world)) ==
            (is_root ? MPI_SUCCESS : MPI_ERR_NOT_SAME));
    REQUIRE(data[2] == rank_in());
}

} // namespace
