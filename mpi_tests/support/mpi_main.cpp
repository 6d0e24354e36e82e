#include "support/runner.hpp"

#include <mpi.h>

int main(int argc, char** argv) {
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    if (run_test_cases(argc, argv) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return MPI_Finalize();
}
