/* Loaded in front of the library, makes MPI_Send drop the last element of every message. */
#include <mpi.h>

int MPI_Send(const void* buf, int count, MPI_Datatype datatype, int dest, int tag, MPI_Comm comm) {
    return PMPI_Send(buf, count > 0 ? count - 1 : 0, datatype, dest, tag, comm);
}
