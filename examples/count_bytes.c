/* Asks the tool interface how many bytes rank 0 sends eagerly over shared memory, in a ring shift. */
#include <mpi.h>

#include <stdio.h>

int main(void) {
    int provided = 0;
    int index = 0;
    int count = 0;
    MPI_T_pvar_session session = MPI_T_PVAR_SESSION_NULL;
    MPI_T_pvar_handle handle = MPI_T_PVAR_HANDLE_NULL;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_pvar_get_index("shm_eager_bytes_sent", MPI_T_PVAR_CLASS_AGGREGATE, &index);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &count);

    int rank = 0;
    int size = 0;
    double halo[100] = {0};
    unsigned long long bytes = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const int next = (rank + 1) % size;

    MPI_T_pvar_start(session, handle);
    MPI_Sendrecv_replace(halo, 100, MPI_DOUBLE, next, 0, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_T_pvar_read(session, handle, &bytes);
    if (rank == 0)
        printf("rank 0 sent %llu bytes eagerly\n", bytes);

    MPI_T_finalize();
    return MPI_Finalize();
}
