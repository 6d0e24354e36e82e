/* Uses what MPI 3 removed, and prints what it gets. */
#include <mpi.h>
#include <stdio.h>

static void print_bounds(MPI_Datatype type) {
    MPI_Aint lower = 0;
    MPI_Aint upper = 0;
    MPI_Aint extent = 0;
    MPI_Type_lb(type, &lower);
    MPI_Type_ub(type, &upper);
    MPI_Type_extent(type, &extent);
    printf("%ld %ld %ld\n", (long)lower, (long)upper, (long)extent);
}

static void on_error(MPI_Comm* comm, int* code, ...) {
    (void)comm;
    (void)code;
    puts("handled");
}

int main(void) {
    int ones[3] = {1, 1, 1};
    int data[6] = {0, 1, 2, 3, 4, 5};
    int picked[2] = {0, 0};
    MPI_Aint places[3] = {-4, 0, 8};
    MPI_Datatype members[3];
    MPI_Datatype marked;
    MPI_Datatype type;
    MPI_Errhandler handler;
    MPI_Init(NULL, NULL);

    members[0] = MPI_LB;
    members[1] = MPI_INT;
    members[2] = MPI_UB;
    MPI_Type_struct(3, ones, places, members, &marked);
    print_bounds(marked);
    MPI_Type_hvector(2, 1, 100, marked, &type);
    print_bounds(type);
    MPI_Type_hindexed(3, ones, places, MPI_INT, &type);
    print_bounds(type);
    MPI_Type_struct(2, ones, places + 1, members + 1, &type);
    print_bounds(type);

    MPI_Type_commit(&marked);
    MPI_Sendrecv(data + 1, 2, marked, 0, 0, picked, 2, MPI_INT, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Address(data, places);
    MPI_Address(data + 5, places + 1);
    printf("%d %d %ld\n", picked[0], picked[1], (long)(places[1] - places[0]));

    MPI_Errhandler_create(on_error, &handler);
    MPI_Errhandler_set(MPI_COMM_WORLD, handler);
    MPI_Errhandler_get(MPI_COMM_WORLD, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, handler);
    MPI_Comm_call_errhandler(MPI_COMM_SELF, MPI_ERR_OTHER);
    return MPI_Finalize();
}
