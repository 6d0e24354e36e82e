/// The cells that spawn. measure.cpp says what a cell is. The children run the same program.
#pragma once

#include "point_to_point.hpp"

#include <filesystem>

namespace benchmark {

inline MPI_Comm spawn_self(int children, char** arguments) {
    MPI_Comm inter = MPI_COMM_NULL;
    MPI_Comm_spawn(std::filesystem::read_symlink("/proc/self/exe").c_str(), arguments, children, MPI_INFO_NULL, 0,
                   MPI_COMM_SELF, &inter, MPI_ERRCODES_IGNORE);
    return inter;
}

/// False for a zombie too, which some launchers leave.
inline bool is_running(int process) {
    std::error_code gone;
    return !std::filesystem::read_symlink("/proc/" + std::to_string(process) + "/exe", gone).empty();
}

/// Spawns two children, merges, runs one allreduce and disconnects. In milliseconds.
struct Spawn {
    static constexpr int warm_up_trials = 1;
    static constexpr std::string_view child_argument = "spawned";
    using ProcessIds = std::array<int, 3>;

    /// What the parent and the children do alike.
    static ProcessIds meet(MPI_Comm inter, bool is_child) {
        MPI_Comm merged = MPI_COMM_NULL;
        MPI_Intercomm_merge(inter, is_child, &merged);
        int rank = 0;
        MPI_Comm_rank(merged, &rank);
        ProcessIds ids{};
        ids.at(rank) = getpid();
        MPI_Allreduce(MPI_IN_PLACE, ids.data(), ids.size(), MPI_INT, MPI_SUM, merged);
        MPI_Comm_free(&merged);
        MPI_Comm_disconnect(&inter);
        return ids;
    }

    static int run_child() {
        alarm(20); // Some MPIs leave the children of a parent that has failed spinning.
        MPI_Init(nullptr, nullptr);
        MPI_Comm parent = MPI_COMM_NULL;
        MPI_Comm_get_parent(&parent);
        meet(parent, /*is_child=*/true);
        return MPI_Finalize();
    }

    static double trial() {
        std::string argument(child_argument);
        std::array<char*, 2> arguments{argument.data(), nullptr};
        const double start = seconds_now();
        const ProcessIds ids = meet(spawn_self(2, arguments.data()), /*is_child=*/false);
        const double seconds = seconds_now() - start;
        require(ids[0] == getpid() && ids[1] > 0 && ids[2] > 0 && ids[1] != ids[2], "wrong data");
        for (const int child : {ids[1], ids[2]}) // Their exit must not slow the next trial down.
            while (is_running(child) && seconds_now() < start + seconds + 1)
                usleep(1000);
        return 1000 * seconds;
    }
};

/// Joins a job of one rank and its one child.
inline MPI_Comm parent_and_child = MPI_COMM_NULL;

/// Both call this, and are `everybody` afterwards.
inline void pair_with_child(char** arguments) {
    MPI_Comm_get_parent(&parent_and_child);
    const bool is_child = parent_and_child != MPI_COMM_NULL;
    if (!is_child)
        parent_and_child = spawn_self(1, arguments);
    MPI_Intercomm_merge(parent_and_child, is_child, &everybody);
}

/// The round trip on their intercommunicator.
struct ChildRoundTrip : RoundTrip {
    using RoundTrip::RoundTrip;

    void step() const {
        there_and_back(
            *this, [&] { MPI_Send(outgoing.data(), outgoing.size(), MPI_BYTE, 0, 0, parent_and_child); },
            [&] { MPI_Recv(incoming.data(), incoming.size(), MPI_BYTE, 0, 0, parent_and_child, MPI_STATUS_IGNORE); });
    }
};

} // namespace benchmark
