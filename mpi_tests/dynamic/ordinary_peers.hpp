/// Checks that the members of a communicator, of whatever jobs, can do all that those of one job can.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <source_location>
#include <vector>

namespace peers {

inline void require(bool holds, std::source_location where = std::source_location::current()) {
    if (holds)
        return;
    std::fprintf(stderr, "%s:%u: this does not hold\n", where.file_name(), where.line());
    MPI_Abort(MPI_COMM_WORLD, 1);
}

struct Members {
    explicit Members(MPI_Comm of) : comm(of) {
        MPI_Comm_rank(comm, &rank);
        MPI_Comm_size(comm, &size);
    }
    int next() const { return (rank + 1) % size; }
    int previous() const { return (rank + size - 1) % size; }

    MPI_Comm comm;
    int rank = 0;
    int size = 0;
};

/// Splits by host before any message, and returns how many share this one.
inline int check_shared_memory(const Members& all) {
    MPI_Comm host_comm = MPI_COMM_NULL;
    MPI_Comm_split_type(all.comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host_comm);
    const Members host(host_comm);

    using Name = std::array<char, MPI_MAX_PROCESSOR_NAME>;
    Name own{};
    int length = 0;
    MPI_Get_processor_name(own.data(), &length);
    std::vector<Name> names(all.size);
    MPI_Allgather(own.data(), own.size(), MPI_CHAR, names.data(), own.size(), MPI_CHAR, all.comm);
    require(std::count(names.begin(), names.end(), own) == host.size);

    int* part = nullptr;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_allocate_shared(sizeof(int), sizeof(int), MPI_INFO_NULL, host_comm, static_cast<void*>(&part), &window);
    MPI_Win_fence(0, window);
    *part = 100 + host.rank;
    MPI_Win_fence(0, window);
    for (int rank = 0; rank < host.size; ++rank)
        require(part[rank - host.rank] == 100 + rank);
    MPI_Win_free(&window);
    MPI_Comm_free(&host_comm);
    return host.size;
}

inline void check_messages(const Members& all) {
    for (const int count : {0, 1, 1000, 20'000, 600'000}) {
        const std::vector<int> outgoing(count, all.rank);
        std::vector<int> incoming(count, -1);
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Status status{};
        MPI_Issend(outgoing.data(), count, MPI_INT, all.next(), count, all.comm, &request);
        MPI_Recv(incoming.data(), count, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, all.comm, &status);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        require(status.MPI_SOURCE == all.previous() && incoming == std::vector<int>(count, all.previous()));
    }

    int received = -1;
    std::array<MPI_Request, 2> requests{};
    MPI_Psend_init(&all.rank, 1, 1, MPI_INT, all.next(), 0, all.comm, MPI_INFO_NULL, &requests[0]);
    MPI_Precv_init(&received, 1, 1, MPI_INT, all.previous(), 0, all.comm, MPI_INFO_NULL, &requests[1]);
    MPI_Startall(2, requests.data());
    MPI_Pready(0, requests[0]);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
    require(received == all.previous());
    for (MPI_Request& request : requests)
        MPI_Request_free(&request);
}

inline void check_collectives(const Members& all) {
    for (const int count : {1, 100'000}) {
        std::vector<int> values(count, all.rank + 1);
        MPI_Allreduce(MPI_IN_PLACE, values.data(), count, MPI_INT, MPI_SUM, all.comm);
        require(values == std::vector<int>(count, all.size * (all.size + 1) / 2));
        values.assign(count, all.rank);
        MPI_Bcast(values.data(), count, MPI_INT, all.size - 1, all.comm);
        require(values == std::vector<int>(count, all.size - 1));
    }
    std::vector<int> ranks(all.size, all.rank);
    MPI_Alltoall(MPI_IN_PLACE, 0, MPI_INT, ranks.data(), 1, MPI_INT, all.comm);
    for (int rank = 0; rank < all.size; ++rank)
        require(ranks[rank] == rank);
}

inline void check_window(const Members& all) {
    int total = 0;
    MPI_Win window = MPI_WIN_NULL;
    MPI_Win_create(&total, sizeof total, sizeof total, MPI_INFO_NULL, all.comm, &window);
    MPI_Win_fence(0, window);
    for (int target = 0; target < all.size; ++target)
        MPI_Accumulate(&all.rank, 1, MPI_INT, target, 0, 1, MPI_INT, MPI_SUM, window);
    MPI_Win_fence(0, window);
    require(total == all.size * (all.size - 1) / 2);
    MPI_Win_free(&window);
}

/// Returns how many of its members are on this host.
inline int check_all(MPI_Comm intracomm) {
    const Members all(intracomm);
    const int on_this_host = check_shared_memory(all);
    check_messages(all);
    check_collectives(all);
    check_window(all);
    return on_this_host;
}

} // namespace peers
