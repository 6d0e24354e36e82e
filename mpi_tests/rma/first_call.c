/* Makes a shared window before any two ranks have been in contact, on MPI_COMM_WORLD or on a session's communicator.
 * On one host each rank must then see what the others store. On several, each must get MPI_ERR_RMA_SHARED. */
#include <mpi.h>

#include <stdio.h>
#include <string.h>

static int spans_hosts(MPI_Comm comm) {
    char own[MPI_MAX_PROCESSOR_NAME] = "";
    char first[MPI_MAX_PROCESSOR_NAME] = "";
    int length = 0;
    MPI_Get_processor_name(own, &length);
    MPI_Get_processor_name(first, &length);
    MPI_Bcast(first, sizeof first, MPI_CHAR, 0, comm);
    int differs = strcmp(own, first) != 0;
    MPI_Allreduce(MPI_IN_PLACE, &differs, 1, MPI_INT, MPI_LOR, comm);
    return differs;
}

static int count_faults(MPI_Comm comm) {
    int* own = NULL;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    int code = MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, comm, &own, &window);
    MPI_Error_class(code, &code);
    if (spans_hosts(comm))
        return code != MPI_ERR_RMA_SHARED;
    if (code != MPI_SUCCESS)
        return 1;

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
        faults = count_faults(comm);
        MPI_Comm_free(&comm);
        MPI_Group_free(&group);
        MPI_Session_finalize(&session);
    } else {
        MPI_Init(&argc, &argv);
        faults = count_faults(MPI_COMM_WORLD);
        MPI_Finalize();
    }
    if (faults > 0)
        printf("%d faults\n", faults);
    return faults > 0;
}
