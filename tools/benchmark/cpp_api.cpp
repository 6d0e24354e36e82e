/// The same operations through the C calls and through mpi.hpp, for callgrind to count.
///
/// One rank talks to itself, so nothing waits and the counts repeat exactly. Both sides test every call for an error.
#include "world.hpp"

#include <mpi.hpp>

namespace {

void must(int code) {
    if (code != MPI_SUCCESS) [[unlikely]]
        std::abort();
}

void add(void* left, void* right, int* count, MPI_Datatype* /*type*/) {
    for (int index = 0; index < *count; ++index)
        static_cast<long*>(right)[index] += static_cast<long*>(left)[index];
}

} // namespace

// callgrind counts the instructions inside one of these, which it finds by name. Each returns the word that it is
// given.
extern "C" {

[[gnu::noinline]] long counted_c_message(MPI_Comm comm, long word) {
    must(MPI_Send(&word, 1, MPI_LONG, 0, 0, comm));
    long received = 0;
    must(MPI_Recv(&received, 1, MPI_LONG, 0, 0, comm, MPI_STATUS_IGNORE));
    return received;
}

[[gnu::noinline]] long counted_message(const mpi::Communicator& comm, long word) {
    comm.send(word, 0);
    return comm.receive<long>(0);
}

[[gnu::noinline]] long counted_c_requests(MPI_Comm comm, long word) {
    long received = 0;
    MPI_Request receiving;
    MPI_Request sending;
    MPI_Status status;
    must(MPI_Irecv(&received, 1, MPI_LONG, 0, 0, comm, &receiving));
    must(MPI_Isend(&word, 1, MPI_LONG, 0, 0, comm, &sending));
    must(MPI_Wait(&sending, &status));
    must(MPI_Wait(&receiving, &status));
    return received;
}

[[gnu::noinline]] long counted_requests(const mpi::Communicator& comm, long word) {
    long received = 0;
    mpi::Request receiving = comm.ireceive(received, 0);
    mpi::Request sending = comm.isend(word, 0);
    sending.wait();
    receiving.wait();
    return received;
}

[[gnu::noinline]] long counted_c_sum(MPI_Comm comm, long word) {
    long sum = 0;
    must(MPI_Allreduce(&word, &sum, 1, MPI_LONG, MPI_SUM, comm));
    return sum;
}

[[gnu::noinline]] long counted_sum(const mpi::Communicator& comm, long word) {
    return comm.allreduce(word, std::plus());
}

[[gnu::noinline]] long counted_c_lambda(MPI_Comm comm, MPI_Op op, long word) {
    long sum = 0;
    must(MPI_Allreduce(&word, &sum, 1, MPI_LONG, op, comm));
    return sum;
}

[[gnu::noinline]] long counted_lambda(const mpi::Communicator& comm, long word) {
    return comm.allreduce(word, [](long left, long right) { return left + right; });
}
}

int main() {
    const mpi::Session session;
    const mpi::Communicator self = session.communicator("mpi://SELF");
    MPI_Comm comm = self.native();
    MPI_Op op = MPI_OP_NULL;
    MPI_Op_create(add, 0, &op);

    constexpr long calls = 50'000; // So many that what only a first call does is lost in the mean.
    for (long word = 0; word < calls; ++word)
        for (const long result :
             {counted_c_message(comm, word), counted_message(self, word), counted_c_requests(comm, word),
              counted_requests(self, word), counted_c_sum(comm, word), counted_sum(self, word),
              counted_c_lambda(comm, op, word), counted_lambda(self, word)})
            benchmark::require(result == word, "wrong data");
    MPI_Op_free(&op);
    std::printf("figure %ld\n", calls);
}
