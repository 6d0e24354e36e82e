/* A correct program whose variables an optimizing compiler puts in the same place. */
#include <mpi.h>

static int exchange(int is_long) {
    int received[64] = {0};
    if (is_long) {
        int many[64] = {1};
        MPI_Sendrecv(many, 64, MPI_INT, 0, 0, received, 64, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    } else {
        int few[2] = {1};
        MPI_Sendrecv(few, 2, MPI_INT, 0, 0, received, 64, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    }
    int sum;
    {
        MPI_Allreduce((int[]){1, 2, 3, 4}, received, 4, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    }
    MPI_Allreduce(received, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    return sum;
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    const int sum = exchange(argc == 1);
    MPI_Finalize();
    return sum - 1;
}
