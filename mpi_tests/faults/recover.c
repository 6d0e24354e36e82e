/* Uses each name of mpi-ext.h while rank 1 of 3 fails. It is compiled for Cohort and for Open MPI. */
#include <mpi.h>

#include <mpi-ext.h>

#include <signal.h>
#include <stdio.h>

static int class_of(int code) {
    MPI_Error_class(code, &code);
    return code;
}

static int size_of(MPI_Group group) {
    int size = 0;
    MPI_Group_size(group, &size);
    MPI_Group_free(&group);
    return size;
}

#define EXPECT(condition) ((condition) ? 0 : printf("not %s\n", #condition))

int main(void) {
    MPI_Init(NULL, NULL);
    MPI_Comm world = MPI_COMM_WORLD, rest, again;
    MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
    int rank = 0, flag = 1, count = 0, *is_tolerant = NULL;
    MPI_Comm_rank(world, &rank);
    MPI_Comm_get_attr(world, MPIX_FT, (void*)&is_tolerant, &flag);
    EXPECT(flag && *is_tolerant);
    if (rank == 1)
        raise(SIGKILL);

    MPI_Request request;
    MPI_Group group;
    MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, world, &request);
    EXPECT(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPIX_ERR_PROC_FAILED_PENDING);
    EXPECT(class_of(MPIX_Comm_agree(world, &flag)) == MPIX_ERR_PROC_FAILED);
    MPIX_Comm_get_failed(world, &group);
    EXPECT(size_of(group) == 1);
    MPIX_Comm_ack_failed(world, 3, &count);
    MPIX_Comm_failure_ack(world);
    MPIX_Comm_failure_get_acked(world, &group);
    EXPECT(size_of(group) == 1 && count == 1);
    MPIX_Comm_revoke(world);
    MPIX_Comm_is_revoked(world, &flag);
    EXPECT(flag && class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPIX_ERR_REVOKED);

    MPIX_Comm_shrink(world, &rest);
#ifdef OPEN_MPI /* Its version 5.0 lacks the call. */
    MPI_Comm_idup(rest, &again, &request);
#else
    MPIX_Comm_ishrink(rest, &again, &request);
#endif
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    flag = 6 >> rank / 2;
    MPIX_Comm_iagree(again, &flag, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_size(again, &count);
    printf("%d agree on %d\n", count, flag);
    MPI_Comm_free(&again);
    MPI_Comm_free(&rest);
    MPI_Finalize();
}
