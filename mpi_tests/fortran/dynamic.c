/* What dynamic.F90 cannot do in Fortran. */
#include <mpi.h>

#include <netinet/in.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

void* unreadable_memory(void) {
    return mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

/* One end of a loopback connection between ranks 0 and 1, or -1. */
int joinable_socket(int rank) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    struct sockaddr* generic = (struct sockaddr*)&address;
    socklen_t length = sizeof address;
    const int own = socket(AF_INET, SOCK_STREAM, 0);
    if (own < 0 || (rank == 0 && (bind(own, generic, length) || listen(own, 1) || getsockname(own, generic, &length))))
        return -1;
    MPI_Bcast(&address.sin_port, 1, MPI_UINT16_T, 0, MPI_COMM_WORLD);
    if (rank != 0)
        return connect(own, generic, length) == 0 ? own : -1;
    const int accepted = accept(own, NULL, NULL);
    close(own);
    return accepted;
}
