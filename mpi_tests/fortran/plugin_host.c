/* Loads plug-ins as Python and R do, and calls a subroutine of each. Usage: plugin_host SUBROUTINE PLUGIN...
   A plug-in after a "+" is loaded with RTLD_GLOBAL. After write_before_failure, it makes a fatal error. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <string.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    for (int i = 2; i < argc; ++i) {
        const int is_global = argv[i][0] == '+';
        void* plugin = dlopen(argv[i] + is_global, RTLD_NOW | (is_global ? RTLD_GLOBAL : RTLD_LOCAL));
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
