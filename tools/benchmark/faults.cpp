/// A job that loses a rank to SIGKILL among its allreduces. Usage: faults notice|recovery
///
/// It prints the milliseconds from the kill until the last survivor has its error, or has finished an allreduce on the
/// shrunk communicator.
#include "world.hpp"

#include <mpi-ext.h>

#include <csignal>
#include <cstdio>
#include <ctime>
#include <string_view>

#include <unistd.h>

namespace benchmark {
namespace {

constexpr long second = 1'000'000'000;

long nanoseconds_now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * second + time.tv_nsec;
}

void die_at(long moment) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGKILL;
    const itimerspec timing{{}, {moment / second, moment % second}};
    timer_t timer{};
    require(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0 &&
                timer_settime(timer, TIMER_ABSTIME, &timing, nullptr) == 0,
            "cannot set a timer");
}

bool counts_all(MPI_Comm comm, int size) {
    int count = 1;
    if (MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_SUM, comm) != MPI_SUCCESS)
        return false;
    require(count == size, "wrong data");
    return true;
}

void measure(const World& world, bool includes_recovery) {
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
    const int victim = world.size / 2;
    long death = nanoseconds_now() + second / 5;
    MPI_Bcast(&death, 1, MPI_LONG, victim, comm);
    if (world.rank == victim)
        die_at(death);

    while (counts_all(comm, world.size)) {
    }
    const long noticed = nanoseconds_now();
    MPIX_Comm_revoke(comm);
    MPI_Comm survivors = MPI_COMM_NULL;
    MPIX_Comm_shrink(comm, &survivors);
    require(counts_all(survivors, world.size - 1), "the survivors cannot communicate");
    long end = includes_recovery ? nanoseconds_now() : noticed;

    MPI_Allreduce(MPI_IN_PLACE, &end, 1, MPI_LONG, MPI_MAX, survivors);
    if (world.rank == 0)
        std::printf("figure %g\n", static_cast<double>(end - death) / 1e6);
    std::fflush(stdout);
    MPI_Comm_free(&survivors);
    MPI_Comm_free(&comm);
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) {
    using namespace benchmark;
    alarm(10); // Some MPIs never come back from a failure.
    MPI_Init(&argc, &argv);
    const std::string_view job = argc == 2 ? argv[1] : "";
    require(job == "notice" || job == "recovery", "the one argument must be notice or recovery");
    measure(World(), job == "recovery");
    MPI_Finalize();
}
