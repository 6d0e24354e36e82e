// Writes each call to a log before making it. The calls are those that a library is tempted to build from others.
#include <mpi.h>
#include <stdio.h>
#include <unistd.h>

#define CALL(function, ...) (puts("call " #function), function(__VA_ARGS__))

static int delete_attribute(MPI_Comm comm, int key, void* value, void* state) {
    return CALL(MPI_Pcontrol, 1);
}

static void exchange(MPI_Comm comm, int rank, int size) {
    const int next = (rank + 1) % size;
    const int previous = (rank + size - 1) % size;
    int value = rank;
    CALL(MPI_Sendrecv_replace, &value, 1, MPI_INT, next, 0, previous, 0, comm, MPI_STATUS_IGNORE);
    CALL(MPI_Comm_attach_buffer, comm, MPI_BUFFER_AUTOMATIC, 0);
    CALL(MPI_Bsend_c, &rank, 1, MPI_INT, next, 0, comm);
    CALL(MPI_Recv, &value, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);

    MPI_Request requests[2];
    CALL(MPI_Allreduce_init, &rank, &value, 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL, &requests[0]);
    CALL(MPI_Startall, 1, requests);
    CALL(MPI_Ibarrier, comm, &requests[1]);
    CALL(MPI_Waitall, 2, requests, MPI_STATUSES_IGNORE);
    CALL(MPI_Request_free, &requests[0]);
}

static void use_window(MPI_Comm comm, int rank) {
    int value = 0;
    MPI_Win window;
    CALL(MPI_Win_create, &value, sizeof value, sizeof value, MPI_INFO_NULL, comm, &window);
    CALL(MPI_Win_fence, 0, window);
    CALL(MPI_Accumulate, &rank, 1, MPI_INT, 0, 0, 1, MPI_INT, MPI_SUM, window);
    CALL(MPI_Win_fence, 0, window);
    CALL(MPI_Win_free, &window);
}

int main(void) {
    char log[32];
    snprintf(log, sizeof log, "%d.log", (int)getpid());
    if (!freopen(log, "w", stdout))
        return 1;

    int rank = 0;
    int size = 0;
    CALL(MPI_Init, NULL, NULL);
    CALL(MPI_Comm_rank, MPI_COMM_WORLD, &rank);
    CALL(MPI_Comm_size, MPI_COMM_WORLD, &size);

    const int periodic = 1;
    MPI_Comm ring;
    CALL(MPI_Cart_create, MPI_COMM_WORLD, 1, &size, &periodic, 0, &ring);
    exchange(ring, rank, size);
    use_window(ring, rank);

    // A call that the program makes from a callback is one of its own.
    int key = 0;
    CALL(MPI_Comm_create_keyval, MPI_COMM_NULL_COPY_FN, delete_attribute, &key, NULL);
    CALL(MPI_Comm_set_attr, ring, key, NULL);
    CALL(MPI_Comm_free, &ring);
    return CALL(MPI_Finalize);
}
