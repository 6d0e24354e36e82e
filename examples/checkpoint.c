/* Writes a distributed 2-D array as a checkpoint, and reads it back on any number of ranks:
 *
 *     mpirun -n 6 ./checkpoint write field.dat
 *     mpirun -n 4 ./checkpoint read field.dat
 *
 * The file has a step number and then the whole array, row by row, so it does not depend on who wrote which block. */
#include <mpi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const int shape[2] = {600, 1000};

struct Block {
    int start[2];
    int size[2];
};

static struct Block block_of(int rank, int ranks) {
    int grid[2] = {0, 0};
    MPI_Dims_create(ranks, 2, grid);
    const int place[2] = {rank / grid[1], rank % grid[1]};
    struct Block block;
    for (int axis = 0; axis < 2; ++axis) {
        block.start[axis] = shape[axis] * place[axis] / grid[axis];
        block.size[axis] = shape[axis] * (place[axis] + 1) / grid[axis] - block.start[axis];
    }
    return block;
}

static double value_at(const struct Block* block, int index) {
    const int row = block->start[0] + index / block->size[1];
    const int column = block->start[1] + index % block->size[1];
    return 1.0 + row + column / 1000.0;
}

/* From now on this rank sees only its block of the array, which follows the step number. */
static void view_block(MPI_File file, const struct Block* block) {
    MPI_Datatype part;
    MPI_Type_create_subarray(2, shape, block->size, block->start, MPI_ORDER_C, MPI_DOUBLE, &part);
    MPI_Type_commit(&part);
    MPI_File_set_view(file, sizeof(long), MPI_DOUBLE, part, "native", MPI_INFO_NULL);
    MPI_Type_free(&part);
}

int main(int argc, char** argv) {
    if (argc != 3 || (strcmp(argv[1], "write") != 0 && strcmp(argv[1], "read") != 0)) {
        fputs("Usage: checkpoint write|read FILE\n", stderr);
        return EXIT_FAILURE;
    }
    MPI_Init(&argc, &argv);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL); /* By default, files return their errors. */
    int rank, ranks;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const struct Block block = block_of(rank, ranks);
    const int count = block.size[0] * block.size[1];
    double* field = calloc(count, sizeof *field);
    long step = 0;
    int wrong = 0;
    MPI_File file;

    if (strcmp(argv[1], "write") == 0) {
        step = 42;
        for (int index = 0; index < count; ++index)
            field[index] = value_at(&block, index);
        MPI_File_open(MPI_COMM_WORLD, argv[2], MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
        MPI_File_set_size(file, 0);
        if (rank == 0)
            MPI_File_write(file, &step, 1, MPI_LONG, MPI_STATUS_IGNORE);
        view_block(file, &block);
        MPI_File_write_all(file, field, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
        MPI_File_sync(file); /* A checkpoint should survive a crash of the machine. */
    } else {
        MPI_File_open(MPI_COMM_WORLD, argv[2], MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
        MPI_File_read_all(file, &step, 1, MPI_LONG, MPI_STATUS_IGNORE);
        view_block(file, &block);
        MPI_File_read_all(file, field, count, MPI_DOUBLE, MPI_STATUS_IGNORE);
        for (int index = 0; index < count; ++index)
            wrong += field[index] != value_at(&block, index);
        MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (rank == 0)
            printf("%d ranks read step %ld from %s: %d wrong values\n", ranks, step, argv[2], wrong);
    }

    MPI_File_close(&file);
    free(field);
    MPI_Finalize();
    return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
