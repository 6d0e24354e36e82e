/// Very many communicators, on two ranks. Under a sanitizer, whose allocator malloc's statistics miss, the sanitizer
/// checks for leaks.
#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <malloc.h>

namespace {

#ifdef COHORT_SANITIZED
constexpr int scale = 1; // Under a sanitizer each round takes a hundred times as long, and one leaked block shows.
#else
constexpr int scale = 50;
#endif

long bytes_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<long>(heap.uordblks + heap.hblkhd);
}

} // namespace

TEST_CASE("a hundred thousand live communicators take less than 1 KiB each") {
    constexpr int count = 2000 * scale;
    std::vector<OwnedComm> comms(count);
    const long before = bytes_in_use();
    for (OwnedComm& comm : comms) {
        MPI_Comm_dup(MPI_COMM_WORLD, comm.out());
        MPI_Barrier(comm);
    }
    CHECK((bytes_in_use() - before) / count < 1024);
    CHECK(gathered(rank_in(), comms.front()) == Ranks{0, 1});
    CHECK(gathered(rank_in(), comms.back()) == Ranks{0, 1});
}

TEST_CASE("a million rounds of making and freeing a communicator leak nothing") {
    const OwnedGroup world = group_of(MPI_COMM_WORLD);
    const auto churn = [&](int rounds) {
        for (int round = 0; round < rounds; ++round) {
            OwnedComm comm;
            switch (round % 4) {
            case 0: MPI_Comm_dup(MPI_COMM_WORLD, comm.out()); break;
            case 1: MPI_Comm_split(MPI_COMM_WORLD, 0, -rank_in(), comm.out()); break;
            case 2: MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, comm.out()); break;
            default:
                MPI_Comm_create_from_group(world, std::to_string(round).c_str(), MPI_INFO_NULL, MPI_ERRORS_RETURN,
                                           comm.out());
            }
            MPI_Barrier(comm);
        }
    };
    churn(1000);
    const long before = bytes_in_use();
    churn(20'000 * scale);
    CHECK(bytes_in_use() - before < 64 * 1024);
}
