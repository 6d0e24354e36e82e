/// Scenarios of failures for point-to-point calls, revocation and agreement.
#pragma once

#include "faults/job.hpp"

#include <sys/mman.h>
#include <unistd.h>

inline void named_calls(const Job& job) {
    int* is_tolerant = nullptr;
    int is_set = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPIX_FT, static_cast<void*>(&is_tolerant), &is_set);
    require(is_set && *is_tolerant, "MPIX_FT is not set");

    std::vector<char> data(sizes.back());
    std::array<MPI_Request, 3> requests{};
    if (job.rank != job.victim) {
        MPI_Irecv(data.data(), 1, MPI_CHAR, job.victim, 1, job.comm, requests.data());
        MPI_Issend(data.data() + 1, 1, MPI_CHAR, job.victim, 1, job.comm, &requests[1]);
        MPI_Issend(data.data() + 1, sizes.back() - 1, MPI_CHAR, job.victim, 1, job.comm, &requests[2]);
    }
    job.lose_victim();
    for (MPI_Request& request : requests) {
        expect(MPI_Wait(&request, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
        require(request == MPI_REQUEST_NULL, "a request that has failed is left");
    }
    int flag = 0;
    expect(MPI_Recv(data.data(), 1, MPI_CHAR, job.victim, 1, job.comm, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    expect(MPI_Probe(job.victim, 1, job.comm, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    expect(MPI_Iprobe(job.victim, 1, job.comm, &flag, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    for (const int bytes : sizes)
        expect(MPI_Send(data.data(), bytes, MPI_CHAR, job.victim, 1, job.comm), MPIX_ERR_PROC_FAILED);

    MPI_Psend_init(data.data(), 1, 8, MPI_CHAR, job.victim, 1, job.comm, MPI_INFO_NULL, requests.data());
    if (requests[0] != MPI_REQUEST_NULL) {
        require(!succeeds(MPI_Start(requests.data())) || !succeeds(MPI_Pready(0, requests[0])) ||
                    !succeeds(MPI_Wait(requests.data(), MPI_STATUS_IGNORE)),
                "a partitioned send to a dead rank has succeeded");
        MPI_Wait(requests.data(), MPI_STATUS_IGNORE);
        MPI_Request_free(requests.data());
    }

    for (const int bytes : sizes) { // The communicator still serves the living.
        if (job.is(0))
            job.send(job.survivor(2), bytes);
        if (job.is(2))
            job.receive(job.survivor(0), bytes);
    }
    job.go_on();
}

inline void wildcards(const Job& job) {
    int value = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Irecv(&value, 1, MPI_INT, MPI_ANY_SOURCE, 1, job.comm, &request);
    job.lose_victim();
    int flag = 0;
    int other = 0;
    expect(MPI_Recv(&other, 1, MPI_INT, MPI_ANY_SOURCE, 2, job.comm, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    expect(MPI_Probe(MPI_ANY_SOURCE, 2, job.comm, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    expect(MPI_Wait(&request, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED_PENDING);
    expect(MPI_Test(&request, &flag, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED_PENDING);
    MPI_Status status;
    expect(MPI_Waitall(1, &request, &status), MPI_ERR_IN_STATUS);
    expect(status.MPI_ERROR, MPIX_ERR_PROC_FAILED_PENDING);

    std::vector<char> data(sizes.back()); // Too long to be sent before it is received.
    expect(MPI_Sendrecv_replace(data.data(), sizes.back(), MPI_CHAR, job.rank, 3, MPI_ANY_SOURCE, 3, job.comm, &status),
           MPI_SUCCESS);
    expect(MPI_Sendrecv(data.data(), 0, MPI_CHAR, MPI_PROC_NULL, 3, &other, 1, MPI_INT, MPI_ANY_SOURCE, 3, job.comm,
                        &status),
           MPIX_ERR_PROC_FAILED);
    MPI_Request exchange = MPI_REQUEST_NULL;
    MPI_Isendrecv(data.data(), 0, MPI_CHAR, MPI_PROC_NULL, 3, &other, 1, MPI_INT, MPI_ANY_SOURCE, 3, job.comm,
                  &exchange);
    expect(MPI_Wait(&exchange, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED_PENDING);
    MPI_Send(&flag, 1, MPI_INT, job.rank, 3, job.comm);
    expect(MPI_Wait(&exchange, MPI_STATUS_IGNORE), MPI_SUCCESS);

    int acknowledged = -1;
    MPIX_Comm_ack_failed(job.comm, 0, &acknowledged);
    expect(acknowledged, 0);
    MPIX_Comm_failure_ack(job.comm);
    MPI_Group failed = MPI_GROUP_NULL;
    MPIX_Comm_failure_get_acked(job.comm, &failed);
    expect(size_of(failed), 1);
    job.meet();

    const int place = job.rank < job.victim ? job.rank : job.rank - 1;
    expect(MPI_Send(&place, 1, MPI_INT, job.survivor((place + 1) % (job.size - 1)), 1, job.comm), MPI_SUCCESS);
    expect(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_SUCCESS);
    expect((value + 1) % (job.size - 1), place);
}

/// Requests that are half way when the failure comes: each must still come to an end.
inline void half_done(const Job& job) {
    std::vector<char> data(sizes.back());
    MPI_Request partitioned = MPI_REQUEST_NULL, exchange = MPI_REQUEST_NULL, wildcard = MPI_REQUEST_NULL;
    MPI_Comm copy = job.duplicate();
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Psend_init(data.data(), 2, 8, MPI_CHAR, job.victim, 1, job.comm, MPI_INFO_NULL, &partitioned);
    MPI_Start(&partitioned);
    MPI_Pready(0, partitioned);
    job.lose_victim();
    expect(MPI_Wait(&partitioned, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    expect(MPI_Request_free(&partitioned), MPI_SUCCESS);

    int value = 0, flag = 1;
    MPI_Isendrecv(data.data(), 1, MPI_CHAR, job.victim, 2, &value, 1, MPI_INT, job.rank, 2, job.comm, &exchange);
    expect(MPI_Testall(1, &exchange, &flag, MPI_STATUSES_IGNORE), MPI_SUCCESS);
    expect(flag, 0);
    MPI_Send(&flag, 1, MPI_INT, job.rank, 2, job.comm);
    expect(MPI_Wait(&exchange, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);

    MPI_Isendrecv(data.data(), 0, MPI_CHAR, MPI_PROC_NULL, 3, &value, 1, MPI_INT, MPI_ANY_SOURCE, 3, job.comm,
                  &wildcard);
    MPI_Cancel(&wildcard);
    expect(MPI_Wait(&wildcard, MPI_STATUS_IGNORE), MPI_SUCCESS);

    if (job.is(0))
        expect(MPI_Ssend(data.data(), sizes.back(), MPI_CHAR, job.survivor(1), 4, copy) != MPIX_ERR_PROC_FAILED, true);
    if (job.is(1)) {
        MPI_Mprobe(job.survivor(0), 4, copy, &message, MPI_STATUS_IGNORE);
        MPIX_Comm_revoke(copy);
    }
    job.go_on();
    if (job.is(1))
        expect(MPI_Mrecv(data.data(), sizes.back(), MPI_CHAR, &message, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);
    MPI_Comm_free(&copy);
}

inline void last_words(const Job& job) {
    if (job.rank == job.victim) {
        job.send(job.survivor(0), 8);
        MPI_Ssend(nullptr, 0, MPI_CHAR, job.survivor(0), 1, job.comm);
    } else if (job.is(0)) {
        MPI_Recv(nullptr, 0, MPI_CHAR, job.victim, 1, job.comm, MPI_STATUS_IGNORE);
    }
    job.lose_victim();
    job.await_failures();
    if (job.is(0))
        job.receive(job.victim, 8);
    job.go_on();
}

inline void revocation(const Job& job) {
    MPI_Comm copy = job.duplicate();
    job.meet();
    std::vector<char> data(sizes.back());
    int flag = 1;
    if (job.rank == 0) {
        MPIX_Comm_is_revoked(copy, &flag);
        expect(flag, 0);
        usleep(20'000); // The others mostly wait by then.
        expect(MPIX_Comm_revoke(copy), MPI_SUCCESS);
    } else if (job.rank == 1) {
        expect(MPI_Recv(data.data(), 1, MPI_CHAR, MPI_ANY_SOURCE, 0, copy, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);
    } else if (job.rank == 2) {
        expect(MPI_Ssend(data.data(), sizes.back(), MPI_CHAR, 0, 0, copy), MPIX_ERR_REVOKED);
    } else {
        expect(MPI_Barrier(copy), MPIX_ERR_REVOKED);
    }
    MPIX_Comm_is_revoked(copy, &flag);
    expect(flag, 1);
    expect(MPI_Send(data.data(), 1, MPI_CHAR, (job.rank + 1) % job.size, 0, copy), MPIX_ERR_REVOKED);
    expect(MPI_Send(data.data(), 1, MPI_CHAR, MPI_PROC_NULL, 0, copy), MPIX_ERR_REVOKED);
    expect(MPI_Recv(data.data(), 1, MPI_CHAR, MPI_PROC_NULL, 0, copy, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);
    expect(MPI_Bcast(data.data(), 1, MPI_CHAR, 0, copy), MPIX_ERR_REVOKED);
    Job(copy, job.victim).go_on(0);
    expect(MPI_Comm_free(&copy), MPI_SUCCESS);
    expect(MPI_Barrier(job.comm), MPI_SUCCESS);
    job.lose_victim();
}

/// A send is taken back, while a later one with its tag has arrived. Rank 3 is no neighbour of rank 0 in the graph over
/// which the news spreads, and the others are away.
inline void revoked_send(const Job& job) {
    for (int round = 0; round < 20; ++round) {
        MPI_Comm copy = job.duplicate();
        job.meet();
        const std::array values{1, 2};
        MPI_Request request = MPI_REQUEST_NULL;
        if (job.rank == 0) {
            MPI_Issend(values.data(), 1, MPI_INT, 3, 0, copy, &request);
            MPI_Send(&values[1], 1, MPI_INT, 3, 0, copy);
            MPIX_Comm_revoke(copy);
            MPI_Send(nullptr, 0, MPI_INT, 3, 0, job.comm);
            expect(MPI_Wait(&request, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);
        } else if (job.rank == 3) {
            int value = 0;
            MPI_Recv(nullptr, 0, MPI_INT, 0, 0, job.comm, MPI_STATUS_IGNORE);
            expect(MPI_Recv(&value, 1, MPI_INT, 0, 0, copy, MPI_STATUS_IGNORE), MPIX_ERR_REVOKED);
        } else {
            usleep(5000);
        }
        job.meet();
        MPI_Comm_free(&copy);
    }
    job.lose_victim();
}

inline void agreement(const Job& job) {
    int flag = ~(1 << job.rank);
    expect(MPIX_Comm_agree(job.comm, &flag), MPI_SUCCESS);
    expect(flag, ~0 << job.size);
    job.lose_victim();

    flag = ~(1 << job.rank);
    expect(MPIX_Comm_agree(job.comm, &flag), MPIX_ERR_PROC_FAILED);
    expect(flag, ~0 << job.size | 1 << job.victim);
    expect(job.known_failures(), 1);
    if (!job.is(1))
        MPIX_Comm_failure_ack(job.comm);
    expect(MPIX_Comm_agree(job.comm, &flag), MPIX_ERR_PROC_FAILED);
    MPIX_Comm_failure_ack(job.comm);

    std::array<MPI_Request, 2> requests{};
    MPI_Comm rest = MPI_COMM_NULL;
    flag = job.is(2) ? 6 : 3;
    MPIX_Comm_iagree(job.comm, &flag, requests.data());
    MPIX_Comm_ishrink(job.comm, &rest, &requests[1]);
    expect(MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE), MPI_SUCCESS);
    expect(flag, 2);
    expect(job.survivor(Ranks(rest).rank), job.rank);
    MPI_Comm_free(&rest);
}

/// The victim sends from memory whose second half is missing, and so dies with part of the data written.
template <int bytes, bool is_collective>
void death_in_mid_write(const Job& job) {
    const std::size_t page = sysconf(_SC_PAGESIZE);
    const std::size_t half = (bytes / 2 + page) / page * page;
    auto* const pages =
        static_cast<char*>(mmap(nullptr, 2 * half, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    char* const data = pages + half - bytes / 2;
    std::vector<char> result(bytes);
    MPI_Comm copy = job.duplicate();
    for (int round = 0; round < 40; ++round) // A communicator that is much used gets shared memory of its own.
        MPI_Allreduce(data, result.data(), bytes, MPI_UNSIGNED_CHAR, MPI_BOR, copy);
    job.meet();

    if (job.rank == job.victim) {
        std::signal(SIGSEGV, [](int) { std::raise(SIGKILL); });
        mprotect(pages + half, half, PROT_NONE);
    }
    if (is_collective) {
        expect(MPI_Allreduce(data, result.data(), bytes, MPI_UNSIGNED_CHAR, MPI_BOR, copy), MPIX_ERR_PROC_FAILED);
    } else if (job.rank == job.victim) {
        MPI_Send(data, bytes, MPI_CHAR, job.survivor(0), 0, copy);
    } else if (job.is(0)) {
        expect(MPI_Recv(result.data(), bytes, MPI_CHAR, job.victim, 0, copy, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    }
    require(job.rank != job.victim, "the victim has survived");
    for (int message = 0; message < 2000; ++message) { // More than its ring holds.
        if (job.is(1))
            job.send(job.survivor(0), 1000);
        if (job.is(0))
            job.receive(job.survivor(1), 1000);
    }
    MPI_Comm_free(&copy);
    job.go_on();
}
