/// The short jobs that are measured whole, from outside. Usage: job start|startsplit|pss|send|recv
#include "collectives.hpp"
#include "objects.hpp"

#include <string_view>

#include <sched.h>

// callgrind counts the instructions inside these two, which it finds by name.
extern "C" {
[[gnu::noinline]] void counted_send(const long* word) {
    MPI_Send(word, sizeof *word, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
}
[[gnu::noinline]] void counted_recv(long* word) {
    MPI_Recv(word, sizeof *word, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}
}

namespace benchmark {
namespace {

template <typename Cell>
void run_once(Cell cell) {
    cell.prepare(1);
    cell.step();
    require(cell.is_correct(), "wrong data");
}

double own_pss_kibibytes() {
    std::FILE* totals = std::fopen("/proc/self/smaps_rollup", "r");
    require(totals != nullptr, "cannot read /proc/self/smaps_rollup");
    double kibibytes = 0;
    std::array<char, 256> line{};
    while (std::fgets(line.data(), line.size(), totals))
        if (std::string_view(line.data()).starts_with("Pss:"))
            kibibytes = std::strtod(line.data() + std::strlen("Pss:"), nullptr);
    std::fclose(totals);
    return kibibytes;
}

/// Prints the mean proportional set size of a rank, in MiB, after an alltoall whose buffers are gone again.
void report_memory(const World& world) {
    run_once(Alltoall(1024));
    MPI_Barrier(MPI_COMM_WORLD);
    const double own = own_pss_kibibytes();
    double total = 0;
    MPI_Allreduce(&own, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (world.rank == 0)
        std::printf("figure %g\n", total / 1024 / world.size);
}

/// Sends messages one at a time. The ranks take turns outside MPI, so that each receive finds its message arrived and
/// untouched, and neither call waits. Prints how many calls were counted.
void exchange_counted_messages(const World& world) {
    constexpr long warm_up = 200;
    constexpr long counted = 1000;
    std::atomic<long>& turn =
        map_shared_counter(world); // Orders each send before its receive, and that before the next.
    for (long message = 0; message < warm_up + counted; ++message) {
        long word = world.rank == 0 ? message : -1;
        if (message < warm_up) {
            // The first messages may need both ranks inside MPI, to connect.
            if (world.rank == 0)
                MPI_Send(&word, sizeof word, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
            else
                MPI_Recv(&word, sizeof word, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            MPI_Barrier(MPI_COMM_WORLD);
        } else {
            while (turn.load() % 2 != world.rank)
                sched_yield();
            if (world.rank == 0)
                counted_send(&word);
            else
                counted_recv(&word);
            ++turn;
        }
        require(word == message, "wrong data");
    }
    if (world.rank == 0)
        std::printf("figure %ld\n", counted);
}

} // namespace
} // namespace benchmark

int main(int argc, char** argv) {
    using namespace benchmark;
    MPI_Init(&argc, &argv);
    const std::string_view job = argc == 2 ? argv[1] : "";
    if (job == "start")
        run_once(Allreduce(sizeof(double)));
    else if (job == "startsplit")
        run_once(NewCommunicator<Split<4>>());
    else if (job == "pss")
        report_memory(World());
    else if (job == "send" || job == "recv")
        exchange_counted_messages(World());
    else
        require(false, "the one argument must be start, startsplit, pss, send or recv");
    MPI_Finalize();
}
