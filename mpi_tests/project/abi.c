/* Leans on what the binary interface fixes: handles, constants, special addresses and the layout of a status. */
#include <mpi.h>

#include <stdio.h>

int main(void) {
    int rank = 0;
    int size = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);

    MPI_Comm reversed = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, 0, size - rank, &reversed);
    double sum = rank + 0.5;
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_DOUBLE, MPI_SUM, reversed);

    short words[4] = {1, 2, 3, 0};
    if (rank == size - 1)
        MPI_Send(words, 3, MPI_SHORT, size - 1, 7, reversed);
    if (rank == 0) {
        MPI_Request requests[2];
        MPI_Status statuses[2];
        MPI_Irecv(NULL, 0, MPI_INT, MPI_PROC_NULL, 0, reversed, &requests[0]);
        MPI_Irecv(words, 4, MPI_SHORT, MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &requests[1]);
        MPI_Waitall(2, requests, statuses);
        int count = 0;
        MPI_Get_count(&statuses[1], MPI_SHORT, &count);

        int error_class = MPI_SUCCESS;
        MPI_Comm_set_errhandler(reversed, MPI_ERRORS_RETURN);
        MPI_Error_class(MPI_Send(words, 1, MPI_SHORT, size, 0, reversed), &error_class);

        char library[MPI_MAX_LIBRARY_VERSION_STRING];
        int length = 0;
        MPI_Get_library_version(library, &length);
        printf("size %d, sum %g, source %d, tag %d, count %d, %s\n%s\n", size, sum, statuses[1].MPI_SOURCE,
               statuses[1].MPI_TAG, count, error_class == MPI_ERR_RANK ? "MPI_ERR_RANK" : "wrong class", library);
    }
    MPI_Comm_free(&reversed);
    return MPI_Finalize();
}
