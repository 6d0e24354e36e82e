/* Programs whose waits and traffic are known. The tests find a line by the comment that ends it. */
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { long_bytes = 1 << 20 };

static int rank, size;
static char buffer[long_bytes];
static char* program;

static void pause_for(long milliseconds) {
    nanosleep(&(struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000 * 1000}, NULL);
}

/* Ranks start at different times, and that is to be no part of the profile. */
static void start_together(void) {
    MPI_Pcontrol(0);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(1);
}

static void be_late_if(int is_late) {
    start_together();
    if (is_late)
        pause_for(400);
}

static void late_sender(void) {
    be_late_if(rank == size - 1);
    if (rank == size - 1)
        MPI_Send(buffer, 8, MPI_BYTE, 0, 0, MPI_COMM_WORLD); // late send
    else if (rank == 0)
        MPI_Recv(buffer, 8, MPI_BYTE, size - 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // early receive
}

static void late_receiver(void) {
    be_late_if(rank == 1);
    if (rank == 0)
        MPI_Send(buffer, long_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD); // early send
    else
        MPI_Recv(buffer, long_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void late_members(void) {
    int sum = 0;
    be_late_if(rank == 3);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // allreduce
    be_late_if(rank == 1);
    MPI_Barrier(MPI_COMM_WORLD); // barrier
    be_late_if(rank == 2);
    MPI_Bcast(&sum, 1, MPI_INT, 2, MPI_COMM_WORLD); // bcast
}

/* The late rank finds the others' messages waiting, and must not pass the blame on to them. */
static void late_again_and_again(void) {
    start_together();
    for (int round = 0; round < 10; ++round) {
        if (rank == 2)
            pause_for(40);
        MPI_Allreduce(MPI_IN_PLACE, buffer, 20000, MPI_INT, MPI_BOR, MPI_COMM_WORLD); // long allreduce
    }
}

/* More short messages than the receiver has room for. */
static void flood(void) {
    MPI_Sendrecv(buffer, 0, MPI_BYTE, 1 - rank, 0, buffer, 0, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    be_late_if(rank == 1);
    for (int message = 0; message < 3000; ++message)
        if (rank == 0)
            MPI_Send(buffer, 1024, MPI_BYTE, 1, 0, MPI_COMM_WORLD); // flood
        else
            MPI_Recv(buffer, 1024, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Rank r sends the next 10 (r + 1) messages of 100 bytes, and one of 70,000. */
static void traffic(void) {
    const int next = (rank + 1) % size, previous = (rank + size - 1) % size;
    MPI_Request* requests = malloc(sizeof *requests * (10 * size + 1));
    int count = 0;
    while (count < 10 * (rank + 1))
        MPI_Isend(buffer, 25, MPI_INT, next, 0, MPI_COMM_WORLD, &requests[count++]); // short sends
    MPI_Isend(buffer, 70000, MPI_BYTE, next, 1, MPI_COMM_WORLD, &requests[count++]);
    for (int message = 0; message < 10 * (previous + 1); ++message)
        MPI_Recv(buffer + 70000, 25, MPI_INT, previous, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Recv(buffer + 70000, 70000, MPI_BYTE, previous, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    while (count > 0)
        MPI_Wait(&requests[--count], MPI_STATUS_IGNORE);
    free(requests);
}

static void files(void) {
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    for (int block = 0; block < 3; ++block)
        MPI_File_write_at(file, (3 * rank + block) * 4096L, buffer, 4096, MPI_BYTE, MPI_STATUS_IGNORE); // write
    MPI_File_read_at(file, 3 * rank * 4096L, buffer, 1000, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void paused(void) {
    const int other = 1 - rank;
    for (int round = 0; round < 10; ++round) {
        MPI_Pcontrol(round >= 7);
        if (round == 0)
            pause_for(500);
        MPI_Sendrecv_replace(buffer, 1, MPI_BYTE, other, 0, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // paused
    }
}

/* Each rank makes 60,000 short calls, among which rank 0 has one long one. */
static void many_calls(void) {
    for (int round = 0; round < 60000; ++round) {
        if (round == 30000)
            late_sender();
        MPI_Sendrecv_replace(buffer, 1, MPI_BYTE, 0, 0, 0, 0, MPI_COMM_SELF, MPI_STATUS_IGNORE); // many
    }
}

/* The other ranks wait for the last, which does what `ending` says. */
static void bad_end(const char* ending) {
    MPI_Barrier(MPI_COMM_WORLD); // before the end
    if (rank != size - 1 || strcmp(ending, "deadlock") == 0)
        MPI_Recv(buffer, 1, MPI_BYTE, (rank + 1) % size, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // never ends
    pause_for(400);
    if (strcmp(ending, "abort") == 0)
        MPI_Abort(MPI_COMM_WORLD, 42);
    if (strcmp(ending, "kill") == 0)
        raise(SIGKILL);
    puts("asleep");
    fflush(stdout);
    pause_for(100 * 1000);
}

static void spawn(void) {
    MPI_Comm children;
    MPI_Comm_spawn(program, (char*[]){"traffic", NULL}, 3, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children, // spawn
                   MPI_ERRCODES_IGNORE);
    MPI_Comm_disconnect(&children);
}

static size_t scratch_bytes;

/* A tool's wrapper, whose frame has no fixed size. */
int MPI_Exscan(const void* input, void* output, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    volatile char scratch[scratch_bytes];
    scratch[0] = 0;
    return PMPI_Exscan(input, output, count, type, op, comm) + scratch[0];
}

static void shrinking_wrapper(void) {
    int sum = 0;
    scratch_bytes = 1 << 20;
    MPI_Exscan(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // large frame
    scratch_bytes = 1;
    MPI_Exscan(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // small frame
}

static const struct {
    const char* name;
    void (*run)(void);
} scenarios[] = {{"late-sender", late_sender},
                 {"late-receiver", late_receiver},
                 {"late-members", late_members},
                 {"late-again-and-again", late_again_and_again},
                 {"flood", flood},
                 {"traffic", traffic},
                 {"files", files},
                 {"paused", paused},
                 {"many-calls", many_calls},
                 {"shrinking-wrapper", shrinking_wrapper},
                 {"spawn", spawn}};

int main(int count, char** words) {
    program = words[0];
    if (count > 2) /* So that only SIGKILL ends it. */
        signal(SIGTERM, SIG_IGN);
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    void (*run)(void) = NULL;
    for (size_t index = 0; index < sizeof scenarios / sizeof *scenarios; ++index)
        if (strcmp(words[1], scenarios[index].name) == 0)
            run = scenarios[index].run;
    if (run)
        run();
    else
        bad_end(words[1]);

    MPI_Comm parent;
    MPI_Pcontrol(0);
    MPI_Comm_get_parent(&parent);
    if (parent != MPI_COMM_NULL)
        MPI_Comm_disconnect(&parent);
    return MPI_Finalize();
}
