/* Is compiled for another MPI, and uses each kind of thing that its ABI represents in its own way. Needs two ranks.
 * Its first line of output is the library's version. */
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(condition) check(condition, #condition, __LINE__)

static int rank;
static int other;

static void check(int holds, const char* condition, int line) {
    if (!holds) {
        fprintf(stderr, "rank %d, line %d: not %s\n", rank, line, condition);
        MPI_Abort(MPI_COMM_WORLD, 3);
    }
}

static int class_of(int code) {
    int error_class = -1;
    MPI_Error_class(code, &error_class);
    return error_class;
}

static void statuses_and_wildcards(void) {
    int sent[3] = {rank, 2, 3};
    int received[5] = {-1};
    int count = 0;
    MPI_Status status;
    MPI_Message message;
    status.MPI_ERROR = 333;
    MPI_Sendrecv(sent, 3, MPI_INT, other, 7, received, 5, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                 &status);
    MPI_Get_count(&status, MPI_INT, &count);
    CHECK(received[0] == other && status.MPI_SOURCE == other && status.MPI_TAG == 7 && count == 3);
    CHECK(status.MPI_ERROR == 333);
    MPI_Get_count(&status, MPI_DOUBLE, &count);
    CHECK(count == MPI_UNDEFINED);

    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &message, &status);
    CHECK(message == MPI_MESSAGE_NO_PROC && status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG);
    MPI_Mrecv(received, 1, MPI_INT, &message, MPI_STATUS_IGNORE);
    CHECK(message == MPI_MESSAGE_NULL);

    int is_cancelled = 1;
    memset(&status, 0xff, sizeof status);
    MPI_Status_set_cancelled(&status, 0);
    MPI_Test_cancelled(&status, &is_cancelled);
    CHECK(!is_cancelled);

    MPI_Count elements = 0;
    MPI_Status_set_elements_x(&status, MPI_BYTE, (MPI_Count)5 << 32);
    MPI_Get_elements_x(&status, MPI_BYTE, &elements);
    CHECK(elements == (MPI_Count)5 << 32);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void arrays_of_requests(void) {
    enum { many = 100 };
    int values[many];
    int flag = 0;
    MPI_Request requests[many + 1];
    MPI_Status statuses[many + 1];
    for (int index = 0; index < many; ++index)
        MPI_Irecv(&values[index], 1, MPI_INT, other, index, MPI_COMM_WORLD, &requests[index]);
    requests[many] = MPI_REQUEST_NULL;
    for (int index = 0; index < many; ++index)
        MPI_Send(&index, 1, MPI_INT, other, index, MPI_COMM_WORLD);
    MPI_Waitall(many + 1, requests, statuses);
    for (int index = 0; index < many; ++index)
        CHECK(values[index] == index && statuses[index].MPI_TAG == index && requests[index] == MPI_REQUEST_NULL);
    CHECK(statuses[many].MPI_SOURCE == MPI_ANY_SOURCE);
    MPI_Waitany(many, requests, &flag, MPI_STATUS_IGNORE);
    CHECK(flag == MPI_UNDEFINED);

    MPI_Recv_init(values, 1, MPI_INT, other, many, MPI_COMM_WORLD, requests);
    MPI_Request persistent = requests[0];
    MPI_Startall(1, requests);
    MPI_Cancel(requests);
    MPI_Wait(requests, statuses);
    MPI_Test_cancelled(statuses, &flag);
    CHECK(flag && requests[0] == persistent);
    MPI_Request_free(requests);
    CHECK(requests[0] == MPI_REQUEST_NULL);
}

static void datatypes(void) {
    const int lengths[2] = {1, 2};
    const MPI_Aint places[2] = {0, 8};
    const MPI_Datatype members[2] = {MPI_CHAR, MPI_DOUBLE};
    int integers[16];
    int combiner = 0;
    MPI_Aint addresses[2];
    MPI_Datatype found[2];
    MPI_Datatype type;
    MPI_Type_create_struct(2, lengths, places, members, &type);
    MPI_Type_get_envelope(type, &integers[0], &integers[1], &integers[2], &combiner);
    MPI_Type_get_contents(type, 3, 2, 2, integers, addresses, found);
    CHECK(combiner == MPI_COMBINER_STRUCT && found[0] == MPI_CHAR && found[1] == MPI_DOUBLE);
    CHECK(MPI_Type_f2c(MPI_Type_c2f(type)) == type);
    MPI_Type_free(&type);
    CHECK(type == MPI_DATATYPE_NULL);

#ifdef MPICH /* Open MPI 5 has no MPI_LB. */
    const MPI_Datatype marker = MPI_LB;
    MPI_Type_create_struct(1, lengths, &places[1], &marker, &type);
    MPI_Type_get_extent(type, &addresses[0], &addresses[1]);
    CHECK(addresses[0] == 8 && addresses[1] == -8);
    MPI_Type_free(&type);
#endif

    const int size = 8;
    const int cyclic = MPI_DISTRIBUTE_CYCLIC;
    const int usual = MPI_DISTRIBUTE_DFLT_DARG;
    const int grid = 2;
    MPI_Type_create_darray(2, rank, 1, &size, &cyclic, &usual, &grid, MPI_ORDER_FORTRAN, MPI_INT, &type);
    MPI_Type_get_contents(type, 8, 0, 1, integers, addresses, found);
    CHECK(integers[4] == cyclic && integers[5] == usual && integers[7] == MPI_ORDER_FORTRAN);
    MPI_Type_free(&type);
}

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void multiply(void* from, void* into, int* count, MPI_Datatype* type) {
    CHECK(*type == MPI_LONG);
    for (int index = 0; index < *count; ++index)
        ((long*)into)[index] *= ((long*)from)[index];
}

static void collectives(void) {
    long value = rank + 3;
    MPI_Op op;
    MPI_Op_create(multiply, 1, &op);
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_LONG, op, MPI_COMM_WORLD);
    CHECK(value == 12);
    MPI_Op_free(&op);

    const int ones[2] = {1, 1};
    const int places[2] = {0, sizeof(int)};
    const int sent[2] = {10 * rank, 10 * rank + 1};
    const MPI_Datatype types[2] = {MPI_INT, MPI_INT};
    int received[2];
    MPI_Request request;
    MPI_Ialltoallw(sent, ones, places, types, received, ones, places, types, MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(received[0] == rank && received[1] == 10 + rank);
}

static void ignored_handles_may_hold_anything(void) {
    MPI_Datatype no_type;
    memset(&no_type, 0x10, sizeof(MPI_Datatype));

    int ranks[2] = {-1, -1};
    MPI_Gather(&rank, 1, MPI_INT, ranks, 1, rank == 0 ? MPI_INT : no_type, 0, MPI_COMM_WORLD);
    MPI_Scatter(ranks, 1, rank == 0 ? MPI_INT : no_type, rank == 0 ? MPI_IN_PLACE : &ranks[1], 1,
                rank == 0 ? no_type : MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Allgather(MPI_IN_PLACE, 0, no_type, ranks, 1, MPI_INT, MPI_COMM_WORLD);
    CHECK(ranks[0] == 0 && ranks[1] == 1);
}

static int deletions;

static int on_delete(MPI_Comm comm, int keyval, void* value, void* state) {
    (void)keyval;
    CHECK(comm == *(MPI_Comm*)state && value == &deletions);
    ++deletions;
    return MPI_SUCCESS;
}

static void communicators_and_attributes(void) {
    MPI_Comm comm;
    MPI_Comm copy;
    MPI_Comm expected;
    int result = 0;
    int keyval = 0;
    int* value = NULL;
    MPI_Comm_split(MPI_COMM_WORLD, MPI_UNDEFINED, 0, &comm);
    CHECK(comm == MPI_COMM_NULL);
    MPI_Comm_split_type(MPI_COMM_SELF, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &comm);
    MPI_Comm_compare(comm, MPI_COMM_SELF, &result);
    CHECK(result == MPI_CONGRUENT);

    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_IO, &value, &result);
    CHECK(result && *value == MPI_ANY_SOURCE);
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, on_delete, &keyval, &expected);
    MPI_Comm_set_attr(comm, keyval, &deletions);
    MPI_Comm_dup(comm, &copy);
    expected = copy;
    MPI_Comm_free(&copy);
    expected = comm;
    MPI_Comm_free(&comm);
    MPI_Comm_free_keyval(&keyval);
    CHECK(deletions == 2 && keyval == MPI_KEYVAL_INVALID);

    const int size = 2;
    const int periodic = 0;
    int neighbours[2];
    MPI_Cart_create(MPI_COMM_WORLD, 1, &size, &periodic, 0, &comm);
    MPI_Cart_shift(comm, 0, 1, &neighbours[0], &neighbours[1]);
    MPI_Topo_test(comm, &result);
    CHECK(result == MPI_CART && neighbours[rank] == MPI_PROC_NULL && neighbours[other] == other);
    MPI_Comm_free(&comm);
}

static void listed_hints_have_values(void) {
    int count = 0;
    MPI_Info info;
    MPI_Comm_get_info(MPI_COMM_WORLD, &info);
    MPI_Info_get_nkeys(info, &count);
    for (int index = 0; index < count; ++index) {
        char key[MPI_MAX_INFO_KEY];
        int length = 0;
        int is_found = 0;
        MPI_Info_get_nthkey(info, index, key);
        MPI_Info_get_string(info, key, &length, NULL, &is_found);
        CHECK(is_found);
    }
    MPI_Info_free(&info);
}

static int handled_class;

/* NOLINTNEXTLINE(readability-non-const-parameter) */
static void on_error(MPI_Comm* comm, int* code, ...) {
    CHECK(*comm == MPI_COMM_WORLD);
    handled_class = class_of(*code);
}

static void errors(void) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    MPI_Errhandler_free(&handler);
    MPI_Send(&rank, 1, MPI_INT, 2, 0, MPI_COMM_WORLD); /* MPICH returns success after a handler. */
    CHECK(handled_class == MPI_ERR_RANK);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    CHECK(class_of(MPI_Send(&rank, 1, MPI_INT, 2, 0, MPI_COMM_WORLD)) == MPI_ERR_RANK);
    CHECK(class_of(MPI_Send(&rank, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_WORLD)) == MPI_ERR_TAG);

    int added = 0;
    int code = 0;
    int length = 0;
    char text[MPI_MAX_ERROR_STRING];
    MPI_Add_error_class(&added);
    MPI_Add_error_code(added, &code);
    MPI_Add_error_string(code, "of our own");
    MPI_Error_string(code, text, &length);
    CHECK(added > MPI_ERR_LASTCODE && class_of(code) == added && strcmp(text, "of our own") == 0);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
}

static void windows_and_files(void) {
    int* memory = NULL;
    int* flavor = NULL;
    int flag = 0;
    MPI_Win win;
    MPI_Win_allocate(sizeof(int), sizeof(int), MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &win);
    MPI_Win_get_attr(win, MPI_WIN_CREATE_FLAVOR, &flavor, &flag);
    CHECK(flag && *flavor == MPI_WIN_FLAVOR_ALLOCATE);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    MPI_Accumulate(&rank, 1, MPI_INT, other, 0, 1, MPI_INT, MPI_REPLACE, win);
    MPI_Win_fence(MPI_MODE_NOSUCCEED | MPI_MODE_NOPUT, win);
    CHECK(*memory == other);
    MPI_Win_free(&win);

    const int mode = MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE;
    MPI_File file;
    MPI_Offset end = 0;
    CHECK(class_of(MPI_File_open(MPI_COMM_WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) ==
          MPI_ERR_NO_SUCH_FILE);
    CHECK(MPI_File_open(MPI_COMM_WORLD, "data", mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_write_at_all(file, rank * (MPI_Offset)sizeof rank, &rank, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_seek(file, 0, MPI_SEEK_END);
    MPI_File_get_position(file, &end);
    MPI_File_get_amode(file, &flag);
    CHECK(end == 2 * sizeof rank && flag == mode);
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL);
}

/* Interpreters load MPI by this name. */
static void the_unversioned_library_is_the_loaded_one(void) {
    CHECK(dlopen("libmpi.so", RTLD_LAZY | RTLD_NOLOAD) != NULL);
}

int main(int count, char** arguments) {
    int provided = 0;
    int size = 0;
    int version = 0;
    int subversion = 0;
    char library[MPI_MAX_LIBRARY_VERSION_STRING];
    MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Get_version(&version, &subversion);
    CHECK(size == 2 && provided == MPI_THREAD_FUNNELED && version == MPI_VERSION && subversion == MPI_SUBVERSION);
    other = 1 - rank;

    the_unversioned_library_is_the_loaded_one();
    statuses_and_wildcards();
    arrays_of_requests();
    datatypes();
    collectives();
    ignored_handles_may_hold_anything();
    communicators_and_attributes();
    listed_hints_have_values();
    errors();
    windows_and_files();

    MPI_Get_library_version(library, &size);
    if (rank == 0)
        puts(library);
    return MPI_Finalize();
}
