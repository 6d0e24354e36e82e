/// What the programs that run scenarios have in common.
#pragma once

#include <mpi.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

/// A size for each protocol: inject, send from a buffer, the longest eager message, and rendezvous.
constexpr std::array sizes{8, 5000, 32 * 1024, 300'001};

inline void require(bool holds, const char* what) {
    if (holds)
        return;
    std::fprintf(stderr, "wrong: %s\n", what);
    std::_Exit(3);
}

inline void say(const std::string& line) {
    std::puts(line.c_str());
    std::fflush(stdout);
}

inline std::vector<char> pattern(int size, int seed) {
    std::vector<char> bytes(size);
    for (int index = 0; index < size; index += 7)
        bytes[index] = static_cast<char>(index % 251 + seed);
    return bytes;
}

struct Ranks {
    explicit Ranks(MPI_Comm of) : comm(of) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }

    int last() const { return size - 1; }
    void send(int to, int bytes) const { MPI_Send(pattern(bytes, rank).data(), bytes, MPI_CHAR, to, 0, comm); }
    void receive(int from, int bytes) const {
        std::vector<char> message(bytes);
        MPI_Recv(message.data(), bytes, MPI_CHAR, from, 0, comm, MPI_STATUS_IGNORE);
        require(message == pattern(bytes, from), "a message has changed on its way");
    }

    /// Both ends of every pair connect at the same moment.
    void exchange_with_all() const {
        for (const int bytes : sizes) {
            const std::vector<char> message = pattern(bytes, rank);
            std::vector<MPI_Request> requests(size);
            for (int other = 0; other < size; ++other)
                MPI_Isend(message.data(), bytes, MPI_CHAR, other, 0, comm, &requests[other]);
            for (int other = 0; other < size; ++other)
                receive(other, bytes);
            MPI_Waitall(size, requests.data(), MPI_STATUSES_IGNORE);
        }
    }

    MPI_Comm comm;
    int rank = 0;
    int size = 0;
};

using Scenario = void (*)(int seconds);

template <void (*body)(const Ranks&, int seconds)>
void in_world(int seconds) {
    MPI_Init(nullptr, nullptr);
    body(Ranks(MPI_COMM_WORLD), seconds);
    MPI_Finalize();
}
