/// Usage: PROGRAM [--thread-multiple] [CATCH2'S ARGUMENTS]. Without the option it calls plain MPI_Init.
#include "support/runner.hpp"

#include <mpi.h>

#include <string_view>

int main(int argc, char** argv) {
    if (argc > 1 && std::string_view(argv[1]) == "--thread-multiple") {
        argv[1] = argv[0];
        --argc;
        ++argv;
        int provided = 0;
        MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    } else {
        MPI_Init(&argc, &argv);
    }
    if (run_test_cases(argc, argv) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    return MPI_Finalize();
}
