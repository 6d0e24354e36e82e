/* Adds up a series with OpenMP threads within each rank, and with MPI across the ranks.
 *
 *     mpicc -fopenmp hybrid.c -o hybrid
 *     mpirun -n 2 ./hybrid
 */
#include <mpi.h>
#include <omp.h>

#include <stdio.h>

enum { terms = 1000000 };

int main(int argc, char** argv) {
    int provided, rank, size;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    long long sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int term = rank; term < terms; term += size)
        sum += term;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_LONG_LONG, MPI_SUM, MPI_COMM_WORLD);

    printf("rank %d: %d threads, sum %lld\n", rank, omp_get_max_threads(), sum);
    return MPI_Finalize();
}
