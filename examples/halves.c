#include <mpi.h>
#include <stdio.h>

int main(void) {
    int rank, sum;
    MPI_Comm half;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_split(MPI_COMM_WORLD, rank % 2, rank, &half);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, half);
    printf("rank %d: my half adds up to %d\n", rank, sum);
    MPI_Comm_free(&half);
    return MPI_Finalize();
}
