/* Makes a shared window before any two ranks have been in contact, on MPI_COMM_WORLD or on a session's communicator.
 * On one host each rank must then see what the others store. With a second argument the ranks are on several hosts,
 * and each must get MPI_ERR_RMA_SHARED. */
#include <mpi.h>

#include <stdio.h>
#include <string.h>

static int count_faults(MPI_Comm comm, int spans_hosts) {
    int* own = NULL;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Comm_set_errhandler(comm, spans_hosts ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL);
    int code = MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &own, &window);
    if (spans_hosts) {
        MPI_Error_class(code, &code);
        return code != MPI_ERR_RMA_SHARED;
    }

    int rank = 0;
    int size = 0;
    int faults = 0;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    *own = 100 + rank;
    MPI_Win_fence(0, window);
    for (int other = 0; other < size; ++other)
        faults += own[other - rank] != 100 + other;
    MPI_Win_free(&window);
    return faults;
}

int main(int argc, char** argv) {
    int faults = 0;
    if (argc > 1 && strcmp(argv[1], "session") == 0) {
        MPI_Session session;
        MPI_Group group;
        MPI_Comm comm;
        MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "first call", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        faults = count_faults(comm, argc > 2);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    } else {
        MPI_Init(&argc, &argv);
        faults = count_faults(MPI_COMM_WORLD, argc > 2);
        MPI_Finalize();
    }
    if (faults > 0)
        printf("%d faults\n", faults);
    return faults > 0;
}
