/* Two models, an ocean and an atmosphere, each with a communicator of its own, exchange heat over an intercommunicator.
 * The launcher's process sets say which process runs which, and there is no MPI_COMM_WORLD.
 *
 *     mpicc coupled_models.c -o coupled_models
 *     mpirun --pset ocean -n 3 ./coupled_models : --pset air -n 2 ./coupled_models
 */
#include <mpi.h>

#include <stdio.h>
#include <string.h>

/* A process lists only the sets that it belongs to. */
static int belongs_to(MPI_Session session, const char* wanted) {
    int count;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    for (int index = 0; index < count; ++index) {
        char name[MPI_MAX_PSET_NAME_LEN];
        int length = sizeof name;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &length, name);
        if (strcmp(name, wanted) == 0)
            return 1;
    }
    return 0;
}

/* The mean over the own group of an intracommunicator, and over the other group of an intercommunicator. */
static double mean(double value, MPI_Comm comm) {
    const double own[2] = {value, 1};
    double sum[2];
    MPI_Allreduce(own, sum, 2, MPI_DOUBLE, MPI_SUM, comm);
    return sum[0] / sum[1];
}

int main(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    const int is_ocean = belongs_to(session, "ocean");
    const char* name = is_ocean ? "ocean" : "air";

    MPI_Group ours, theirs;
    MPI_Group_from_session_pset(session, name, &ours);
    MPI_Group_from_session_pset(session, is_ocean ? "air" : "ocean", &theirs);

    MPI_Comm model, coupler;
    MPI_Comm_create_from_group(ours, name, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &model);
    MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "example.coupler", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL,
                                     &coupler);
    MPI_Group_free(&ours);
    MPI_Group_free(&theirs);

    int rank;
    MPI_Comm_rank(model, &rank);
    double temperature = (is_ocean ? 9.0 : 25.5) + rank;
    for (int step = 1; step <= 3; ++step) {
        temperature += (mean(temperature, coupler) - temperature) / 4;
        const double model_mean = mean(temperature, model);
        if (rank == 0)
            printf("%s after step %d: %.1f degrees\n", name, step, model_mean);
    }

    MPI_Comm_free(&coupler);
    MPI_Comm_free(&model);
    MPI_Session_finalize(&session);
    return 0;
}
