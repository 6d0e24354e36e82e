/* Loads plug-ins as Python and R do, and calls a subroutine of each. Usage: plugin_host SUBROUTINE PLUGIN...
   After write_before_failure, it makes a fatal error. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int i = 2; i < argc; ++i) {
        void* plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        if (!plugin) {
            fprintf(stderr, "%s\n", dlerror());
            return 1;
        }
        ((void (*)(void))dlsym(plugin, argv[1]))();
    }
    if (strcmp(argv[1], "write_before_failure") == 0)
        MPI_Barrier(MPI_COMM_NULL);
    return MPI_Finalize();
}
