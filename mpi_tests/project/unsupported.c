/* Calls functions that are not implemented, twice each. With an argument, errors stay fatal. */
#include <mpi.h>

#include <stdio.h>

static const char* verdict(int found, int expected) {
    return found == expected ? "refused" : "wrong code";
}

int main(int argc, char** argv) {
    MPI_Init(NULL, NULL);
    if (argc == 1)
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);

    for (int attempt = 0; attempt < 2; ++attempt) {
        MPI_Comm joined = MPI_COMM_NULL;
        int error_class = MPI_SUCCESS;
        MPI_Error_class(MPI_Comm_accept(argv[0], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &joined), &error_class);
        printf("MPI_Comm_accept %s\n", verdict(error_class, MPI_ERR_UNSUPPORTED_OPERATION));
    }
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
