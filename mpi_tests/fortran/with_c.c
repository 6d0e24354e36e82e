/* The C half of with_c.f90. */
#include <mpi.h>

#include <stdbool.h>

void reverse_in_c(const MPI_Fint* comm, MPI_Fint* reversed) {
    int rank;
    MPI_Comm result;
    MPI_Comm_rank(MPI_Comm_f2c(*comm), &rank);
    MPI_Comm_split(MPI_Comm_f2c(*comm), 0, -rank, &result);
    *reversed = MPI_Comm_c2f(result);
}

/* Returns how many integers were received. */
int wait_in_c(MPI_Fint* request, MPI_F08_status* f08_status) {
    MPI_Request handle = MPI_Request_f2c(*request);
    MPI_Status status;
    int count;
    MPI_Wait(&handle, &status);
    MPI_Get_count(&status, MPI_INTEGER, &count);
    MPI_Status_c2f08(&status, f08_status);
    *request = MPI_Request_c2f(handle);
    return count;
}

bool c_knows_ignored(MPI_Fint* status, MPI_Fint* statuses, MPI_F08_status* f08_status, MPI_F08_status* f08_statuses) {
    return status == MPI_F_STATUS_IGNORE && statuses == MPI_F_STATUSES_IGNORE && f08_status == MPI_F08_STATUS_IGNORE &&
           f08_statuses == MPI_F08_STATUSES_IGNORE;
}

/* Returns the integer that the attribute pointed to. */
MPI_Aint replace_attribute_in_c(int keyval, void* address) {
    MPI_Aint* attribute;
    int found;
    MPI_Comm_get_attr(MPI_COMM_SELF, keyval, &attribute, &found);
    const MPI_Aint value = found ? *attribute : 0;
    MPI_Comm_set_attr(MPI_COMM_SELF, keyval, address);
    return value;
}
