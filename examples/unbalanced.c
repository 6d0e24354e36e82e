/* A solver's loop in which the last rank has three times the work of the others. Run it with mpirun --profile. */
#include <mpi.h>
#include <stdio.h>
#include <time.h>

enum { steps = 10, halo_length = 1024 };

/* Sleeping stands in for computing, so that the figures are the same on any number of cores. */
static double compute(long milliseconds) {
    nanosleep(&(struct timespec){.tv_nsec = milliseconds * 1000 * 1000}, NULL);
    return 1;
}

int main(void) {
    static double edge[halo_length], halo[halo_length];
    int rank, size;
    double total = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int next = (rank + 1) % size, previous = (rank + size - 1) % size;

    for (int step = 0; step < steps; ++step) {
        MPI_Sendrecv(edge, halo_length, MPI_DOUBLE, next, 0, halo, halo_length, MPI_DOUBLE, previous, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        double residual = compute(rank == size - 1 ? 60 : 20);
        MPI_Allreduce(&residual, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }

    if (rank == 0)
        printf("%d steps, residual %g\n", steps, total);
    return MPI_Finalize();
}
