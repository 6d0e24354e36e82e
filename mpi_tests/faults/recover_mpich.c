/* Rank 1 of 3 fails, and the others go on with those calls that MPICH's mpi.h has. */
#include <mpi.h>

#include <signal.h>
#include <stdio.h>

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    int rank = 0, size = 0, flag = 1, error_class = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 1)
        raise(SIGKILL);

    MPI_Error_class(MPIX_Comm_agree(MPI_COMM_WORLD, &flag), &error_class);
    MPI_Comm rest;
    MPIX_Comm_revoke(MPI_COMM_WORLD);
    MPIX_Comm_shrink(MPI_COMM_WORLD, &rest);
    flag = error_class == (MPIX_ERR_PROC_FAILED) ? 6 >> rank / 2 : 0;
    MPIX_Comm_agree(rest, &flag);
    MPI_Comm_size(rest, &size);
    printf("%d agree on %d\n", size, flag);
    MPI_Comm_free(&rest);
    MPI_Finalize();
}
