/// Usage: failing_allocation CALL N. Rank 1's Nth allocation within that call fails. It prints "spared" if there is
/// none.
#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <map>
#include <new>
#include <string>
#include <vector>

#include <malloc.h>
#include <unistd.h>

namespace {

thread_local int allocations_until_failure = 0;

constexpr int count = 1 << 19; // Too much for the library to keep for reuse.

} // namespace

void* operator new(std::size_t bytes) {
    if (allocations_until_failure > 0 && --allocations_until_failure == 0)
        throw std::bad_alloc();
    return std::malloc(bytes + 1);
}
void operator delete(void* block) noexcept {
    std::free(block);
}
void operator delete(void* block, std::size_t /*bytes*/) noexcept {
    std::free(block);
}

int main(int /*argc*/, char** argv) {
    mallopt(M_MMAP_THRESHOLD, count); // So that a write to a freed buffer is a crash.
    MPI_Init(nullptr, nullptr);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    std::vector<int> input(std::size_t{count} * size);
    std::vector<int> output(input.size());
    const std::map<std::string, std::function<void()>> calls{
        {"reduce_scatter",
         [&] { MPI_Reduce_scatter_block(input.data(), output.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD); }},
        {"sendrecv",
         [&] {
             MPI_Sendrecv(input.data(), count, MPI_INT, (rank + 1) % size, 0, output.data(), count, MPI_INT,
                          (rank + size - 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
         }},
        {"late_message",
         [&] {
             if (rank == 1) {
                 MPI_Recv(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
             } else if (rank == 0) {
                 usleep(100'000);
                 MPI_Send(nullptr, 0, MPI_INT, 1, 0, MPI_COMM_WORLD);
             }
         }},
    };
    const std::function<void()>& call = calls.at(argv[1]);
    MPI_Barrier(MPI_COMM_WORLD);

    if (rank == 1) {
        // Lets the others' requests to send arrive first, so that the receives of this call start transfers at once.
        usleep(20'000);
        int found = 0;
        MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
        allocations_until_failure = std::stoi(argv[2]);
    }
    call();
    if (allocations_until_failure > 0)
        std::puts("spared");
    allocations_until_failure = 0;
    MPI_Finalize();
}
