/* Takes the steps that its arguments name, and then makes an error that has no object. Says which handler got it. */
#include <mpi.h>

#include <stdio.h>
#include <string.h>

static void on_world(MPI_Comm* comm, int* code, ...) {
    (void)code;
    puts(*comm == MPI_COMM_WORLD ? "world's handler" : "wrong handle");
}

static void on_self(MPI_Comm* comm, int* code, ...) {
    (void)code;
    puts(*comm == MPI_COMM_SELF ? "self's handler" : "wrong handle");
}

static void on_session(MPI_Session* session, int* code, ...) {
    (void)session, (void)code;
    puts("session's handler");
}

static void set_handler(MPI_Comm comm, MPI_Comm_errhandler_function* function) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(function, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
}

static void open_session(void) {
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_create_errhandler(on_session, &handler);
    MPI_Session_init(MPI_INFO_NULL, handler, &session);
    MPI_Errhandler_free(&handler);
}

int main(int argc, char** argv) {
    for (int step = 1; step < argc; ++step) {
        if (strcmp(argv[step], "init") == 0)
            MPI_Init(NULL, NULL);
        else if (strcmp(argv[step], "finalize") == 0)
            MPI_Finalize();
        else if (strcmp(argv[step], "session") == 0)
            open_session();
        else if (strcmp(argv[step], "world") == 0)
            set_handler(MPI_COMM_WORLD, on_world);
        else if (strcmp(argv[step], "self") == 0)
            set_handler(MPI_COMM_SELF, on_self);
        else if (strcmp(argv[step], "self-fatal") == 0)
            MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_ARE_FATAL);
    }
    int error_class = MPI_SUCCESS;
    MPI_Error_class(MPI_Info_create(NULL), &error_class); /* Both calls are allowed at any time. */
    puts(error_class == MPI_ERR_ARG ? "returned" : "wrong code");
    return 0;
}
