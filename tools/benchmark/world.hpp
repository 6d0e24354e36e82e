/// What the benchmark's programs share: the job, the clock, and a way for two ranks to talk without MPI.
///
/// These programs use only the standard API and the C++ library, so that one source serves every implementation.
#pragma once

#include <mpi.h>

#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <string>

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace benchmark {

/// The ranks that are measured: the job, or its one rank and a child (dynamic.hpp).
inline MPI_Comm everybody = MPI_COMM_WORLD;

struct World {
    World() {
        MPI_Comm_rank(everybody, &rank);
        MPI_Comm_size(everybody, &size);
    }

    /// The partner in a job of two ranks.
    int other() const { return 1 - rank; }

    int rank = 0;
    int size = 0;
};

/// Ends the job unless `condition` holds.
inline void require(bool condition, const char* complaint) {
    if (condition)
        return;
    std::fprintf(stderr, "benchmark: %s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

/// The same clock for every implementation, which MPI_Wtime is not.
inline double seconds_now() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

/// The largest of the ranks' timings. Collective, so it also gives all ranks the same figure to decide by.
inline double slowest(double seconds) {
    double most = 0;
    MPI_Allreduce(&seconds, &most, 1, MPI_DOUBLE, MPI_MAX, everybody);
    return most;
}

/// Maps a counter, at first 0, that all ranks share until they exit. Collective.
inline std::atomic<long>& map_shared_counter(const World& world) {
    int file = world.rank == 0 ? memfd_create("benchmark", MFD_CLOEXEC) : -1;
    require(world.rank != 0 || ftruncate(file, sizeof(std::atomic<long>)) == 0, "cannot make a shared page");
    std::array<int, 2> owner{getpid(), file};
    MPI_Bcast(owner.data(), 2, MPI_INT, 0, everybody);
    if (world.rank != 0)
        file = open(("/proc/" + std::to_string(owner[0]) + "/fd/" + std::to_string(owner[1])).c_str(), O_RDWR);

    void* page = mmap(nullptr, sizeof(std::atomic<long>), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(page != MAP_FAILED, "cannot map rank 0's shared page");
    MPI_Barrier(everybody);
    close(file);
    return *static_cast<std::atomic<long>*>(page);
}

/// A barrier, once a job, through a file in the folder BENCHMARK_FILES. Returns when the last rank came.
inline double meet_without_mpi(const World& world) {
    struct Meeting {
        std::atomic<int> arrivals;
        std::atomic<int> is_over; ///< Publishes the time.
        double time;
    };
    const char* folder = std::getenv("BENCHMARK_FILES");
    const int file = folder ? open((std::string(folder) + "/meeting").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600) : -1;
    require(ftruncate(file, sizeof(Meeting)) == 0, "cannot make a file in BENCHMARK_FILES");
    void* page = mmap(nullptr, sizeof(Meeting), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    require(page != MAP_FAILED, "cannot map a file in BENCHMARK_FILES");
    close(file);

    Meeting& meeting = *static_cast<Meeting*>(page);
    if (++meeting.arrivals == world.size) {
        meeting.time = seconds_now();
        meeting.is_over = 1;
        syscall(SYS_futex, &meeting.is_over, FUTEX_WAKE, world.size);
    }
    while (meeting.is_over == 0)
        syscall(SYS_futex, &meeting.is_over, FUTEX_WAIT, 0, nullptr);
    return meeting.time;
}

} // namespace benchmark
