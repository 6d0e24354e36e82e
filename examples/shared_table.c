/* Keeps one copy of a look-up table on each host. The host's processes fill it together and then all read all of it.
 *
 *     mpicc shared_table.c -o shared_table
 *     mpirun -n 4 ./shared_table
 */
#include <mpi.h>

#include <stdio.h>

enum { entries = 100000 };

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);

    MPI_Comm host;
    int rank, size;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &rank);
    MPI_Comm_size(host, &size);

    /* Rank 0 allocates the whole table, and the others ask where it lies in their own address space. */
    long long* table;
    MPI_Win window;
    MPI_Aint bytes = rank == 0 ? entries * sizeof *table : 0;
    int unit = sizeof *table;
    MPI_Win_allocate_shared(bytes, unit, MPI_INFO_NULL, host, &table, &window);
    MPI_Win_shared_query(window, 0, &bytes, &unit, &table);

    MPI_Win_fence(0, window);
    for (long long index = 1LL * entries * rank / size; index < 1LL * entries * (rank + 1) / size; ++index)
        table[index] = index * index;
    MPI_Win_fence(0, window);

    long long sum = 0;
    for (int index = 0; index < entries; ++index)
        sum += table[index];
    printf("process %d of %d on its host: the squares add up to %lld\n", rank, size, sum);

    MPI_Win_free(&window);
    MPI_Comm_free(&host);
    MPI_Finalize();
    return 0;
}
