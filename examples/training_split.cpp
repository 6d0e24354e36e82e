// Splits the world twice, as a training job does. Four ranks hold one copy of the model between them, and the ranks
// that hold the same part of it form a data-parallel group.
//
//     mpicxx training_split.cpp -o training_split && mpirun -np 32 ./training_split
#include <mpi.h>

#include <cstdio>

namespace {

constexpr int ranks_per_model = 4;

struct Membership {
    int color = 0;
    int rank = 0;
    int size = 0;
    int sum = 0; // Of the members' world ranks.
};

Membership split_and_reduce(int color, int world_rank) {
    Membership member{color};
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, color, world_rank, &comm);
    MPI_Comm_rank(comm, &member.rank);
    MPI_Comm_size(comm, &member.size);
    MPI_Allreduce(&world_rank, &member.sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Comm_free(&comm);
    return member;
}

} // namespace

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    const Membership data = split_and_reduce(rank % ranks_per_model, rank);
    const Membership model = split_and_reduce(rank / ranks_per_model, rank);
    std::printf("world %2d/%d | data: color %d, rank %d/%d, sum %3d | model: color %d, rank %d/%d, sum %3d\n", rank,
                size, data.color, data.rank, data.size, data.sum, model.color, model.rank, model.size, model.sum);

    MPI_Finalize();
}
