/* Has a bug that gives a wrong answer and no error: the last rank takes the root's integer for a float. */
#include <mpi.h>
#include <stdio.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank, size;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    int steps = 100;
    float limit = 0;
    if (rank == 0)
        MPI_Send(&steps, 1, MPI_INT, size - 1, 7, MPI_COMM_WORLD);
    if (rank == size - 1) {
        MPI_Recv(&limit, 1, MPI_FLOAT, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("the limit is %.0f\n", limit);
    }

    MPI_Finalize();
    return 0;
}
