/* Opens a session, lists the process sets that this process belongs to, and builds a communicator from one of them.
 *
 *     mpicc sessions_hello.c -o sessions_hello
 *     mpirun -n 4 ./sessions_hello
 */
#include <mpi.h>

#include <stdio.h>

static void list_process_sets(MPI_Session session) {
    int count;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    for (int index = 0; index < count; ++index) {
        char name[MPI_MAX_PSET_NAME_LEN];
        int length = sizeof name;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, name);

        MPI_Info info;
        MPI_Session_get_pset_info(session, name, &info);
        char size[16];
        int found;
        length = sizeof size;
        MPI_Info_get_string(info, "mpi_size", &length, size, &found);
        printf("process set %s has size %s\n", name, size);
        MPI_Info_free(&info);
    }
}

int main(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);

    MPI_Group group;
    MPI_Comm comm;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "example.hello", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Group_free(&group);

    int rank, size;
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    if (rank == 0)
        list_process_sets(session);
    printf("hello from process %d of %d\n", rank, size);

    MPI_Comm_free(&comm);
    MPI_Session_finalize(&session);
    return 0;
}
