/// Scenarios of failures for the calls that need a whole group: collectives, constructors and files.
#pragma once

#include "faults/job.hpp"

#include <algorithm>
#include <functional>

#include <unistd.h>

/// Each has a communicator to itself. One that succeeds must have the right result, since it has not needed the victim.
inline void collectives(const Job& job) {
    enum class Need : std::uint8_t { everybody, perhaps };
    struct Call {
        Need need;
        std::function<int(MPI_Comm, int count, const int* in, int* out)> run;
        std::function<int(int rank)> first_result; ///< Of a call that may succeed.
    };
    const int root = job.survivor(1);
    const auto wait = [](int code, MPI_Request* request) {
        return code == MPI_SUCCESS ? MPI_Wait(request, MPI_STATUS_IGNORE) : code;
    };
    MPI_Request request = MPI_REQUEST_NULL;
#define CALL(call)                                                                                                     \
    [&](MPI_Comm comm, [[maybe_unused]] int n, [[maybe_unused]] const int* in, [[maybe_unused]] int* out) {            \
        return call;                                                                                                   \
    }
    const auto never = [](int) { return -1; };
    const auto one = [](int) { return 1; };
    const auto off_root = [&](int rank) { return rank == root ? -1 : 0; };
    const std::vector<Call> calls{
        {Need::everybody, CALL(MPI_Barrier(comm)), never},
        {Need::everybody, CALL(MPI_Allreduce(in, out, n, MPI_INT, MPI_SUM, comm)), never},
        {Need::everybody, CALL(MPI_Allgather(in, n, MPI_INT, out, n, MPI_INT, comm)), never},
        {Need::everybody, CALL(MPI_Alltoall(in, n, MPI_INT, out, n, MPI_INT, comm)), never},
        {Need::everybody, CALL(MPI_Reduce_scatter_block(in, out, n, MPI_INT, MPI_SUM, comm)), never},
        {Need::everybody, CALL(MPI_Bcast(out, n, MPI_INT, job.victim, comm)), never},
        {Need::everybody, CALL(MPI_Scatter(in, n, MPI_INT, out, n, MPI_INT, job.victim, comm)), never},
        {Need::everybody, CALL(wait(MPI_Ibarrier(comm, &request), &request)), never},
        {Need::everybody, CALL(wait(MPI_Iallreduce(in, out, n, MPI_INT, MPI_SUM, comm, &request), &request)), never},
        {Need::perhaps, CALL(MPI_Bcast(job.rank == root ? std::fill_n(out, n, 1) - n : out, n, MPI_INT, root, comm)),
         one},
        {Need::perhaps, CALL(MPI_Scatter(in, n, MPI_INT, out, n, MPI_INT, root, comm)), one},
        {Need::perhaps, CALL(MPI_Reduce(in, out, n, MPI_INT, MPI_SUM, root, comm)), off_root},
        {Need::perhaps, CALL(MPI_Gather(in, n, MPI_INT, out, n, MPI_INT, root, comm)), off_root},
        {Need::perhaps, CALL(MPI_Scan(in, out, n, MPI_INT, MPI_SUM, comm)),
         [&](int rank) { return rank < job.victim ? rank + 1 : -1; }},
    };
#undef CALL
    constexpr std::array counts{1, 50'000};
    const std::vector<int> in(std::size_t{1} * counts.back() * job.size, 1);
    std::vector<int> out(in.size());
    std::vector<MPI_Comm> comms;
    for (const bool is_much_used : {false, true}) {
        for (std::size_t index = 0; index < counts.size() * calls.size(); ++index) {
            comms.push_back(job.duplicate());
            for (int round = 0; is_much_used && round < 40; ++round)
                MPI_Barrier(comms.back());
        }
    }
    job.lose_victim();
    for (std::size_t index = 0; MPI_Comm & comm : comms) {
        const Call& call = calls[index % calls.size()];
        out.front() = 0;
        if (succeeds(call.run(comm, counts[index++ / calls.size() % counts.size()], in.data(), out.data()))) {
            require(call.need == Need::perhaps, "a collective that needs the victim has succeeded");
            expect(out.front(), call.first_result(job.rank));
        }
        expect(MPI_Comm_free(&comm), MPI_SUCCESS);
    }
    job.go_on();
}

inline void constructors(const Job& job) {
    MPI_Group all = MPI_GROUP_NULL, living = MPI_GROUP_NULL;
    MPI_Comm_group(job.comm, &all);
    MPI_Group_excl(all, 1, &job.victim, &living);
    const int periodic = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    using Constructor = std::function<int(MPI_Comm, MPI_Comm*)>;
#define CALL(call) [&]([[maybe_unused]] MPI_Comm comm, MPI_Comm* made) { return call; }
    const std::vector<Constructor> failing{
        CALL(MPI_Comm_dup(comm, made)),
        CALL(succeeds(MPI_Comm_idup(comm, made, &request)) ? MPI_Wait(&request, MPI_STATUS_IGNORE)
                                                           : MPIX_ERR_PROC_FAILED),
        CALL(MPI_Comm_split(comm, 0, 0, made)),
        CALL(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, made)),
        CALL(MPI_Comm_create(comm, all, made)),
        CALL(MPI_Comm_create_group(comm, all, 0, made)),
        CALL(MPI_Comm_create_from_group(all, "all", MPI_INFO_NULL, MPI_ERRORS_RETURN, made)),
        CALL(MPI_Cart_create(comm, 1, &job.size, &periodic, 0, made)),
    };
#undef CALL
    std::vector<MPI_Comm> parents(failing.size());
    std::ranges::generate(parents, [&] { return job.duplicate(); });
    MPI_Comm half = MPI_COMM_NULL, both = MPI_COMM_NULL, made = MPI_COMM_NULL;
    MPI_Comm_split(job.comm, job.rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, job.comm, 1 - job.rank % 2, 0, &both);
    MPI_Comm_set_errhandler(both, MPI_ERRORS_RETURN);
    job.lose_victim();

    for (std::size_t index = 0; index < failing.size(); ++index) {
        made = MPI_COMM_SELF;
        expect(failing[index](parents[index], &made), MPIX_ERR_PROC_FAILED);
        if (index == 1 && made != MPI_COMM_NULL) // MPI_Comm_idup has given its handle at the start.
            MPI_Comm_free(&made);
        require(made == MPI_COMM_NULL, "a constructor that has failed has left a handle");
        MPI_Comm_free(&parents[index]);
    }
    expect(MPI_Intercomm_merge(both, job.rank % 2, &made), MPIX_ERR_PROC_FAILED);
    expect(MPI_Intercomm_create(half, 0, job.comm, 1 - job.rank % 2, 0, &made), MPIX_ERR_PROC_FAILED);
    expect(MPIX_Comm_shrink(both, &made), MPI_SUCCESS);
    expect(MPI_Barrier(made), MPI_SUCCESS);
    MPI_Comm_free(&made);
    if (job.rank % 2 != job.victim % 2)
        Ranks(half).exchange_with_all();
    expect(MPI_Comm_create_from_group(living, "living", MPI_INFO_NULL, MPI_ERRORS_RETURN, &made), MPI_SUCCESS);
    Ranks(made).exchange_with_all();
    for (MPI_Comm* comm : {&made, &both, &half})
        expect(MPI_Comm_free(comm), MPI_SUCCESS);
    MPI_Group_free(&living);
    MPI_Group_free(&all);
}

/// The victim dies after its first step in MPI_Comm_idup, which is all that some of the others need of it.
inline void half_duplicated(const Job& job) {
    MPI_Comm copy = MPI_COMM_NULL, rest = MPI_COMM_NULL;
    MPI_Request request = MPI_REQUEST_NULL;
    job.meet();
    const bool has_started = succeeds(MPI_Comm_idup(job.comm, &copy, &request));
    if (job.rank == job.victim)
        std::raise(SIGKILL);
    const int has_copy = has_started && succeeds(MPI_Wait(&request, MPI_STATUS_IGNORE));

    job.await_failures();
    expect(MPIX_Comm_shrink(job.comm, &rest), MPI_SUCCESS);
    std::vector<int> have_copy(job.size - 1);
    expect(MPI_Allgather(&has_copy, 1, MPI_INT, have_copy.data(), 1, MPI_INT, rest), MPI_SUCCESS);
    for (int index = 0; has_copy && index < job.size - 1; ++index)
        if (!have_copy[index])
            expect(MPI_Recv(nullptr, 0, MPI_CHAR, job.survivor(index), 0, copy, MPI_STATUS_IGNORE),
                   MPIX_ERR_PROC_FAILED);
    expect(MPI_Barrier(rest), MPI_SUCCESS); // So far nobody has freed its handle, which would tell the others too.
    if (copy != MPI_COMM_NULL)
        MPI_Comm_free(&copy);
    MPI_Comm_free(&rest);
}

/// The root waits for a client that never comes.
inline void accepting(const Job& job) {
    std::array<char, MPI_MAX_PORT_NAME> port{};
    if (job.is(0))
        MPI_Open_port(MPI_INFO_NULL, port.data());
    job.lose_victim();
    MPI_Comm made = MPI_COMM_NULL;
    expect(MPI_Comm_accept(port.data(), MPI_INFO_NULL, job.survivor(0), job.comm, &made), MPIX_ERR_PROC_FAILED);
    job.go_on();
}

inline void files(const Job& job) {
    const std::string path = std::string(std::getenv("TMPDIR")) + "/data";
    MPI_File file = MPI_FILE_NULL;
    expect(MPI_File_open(job.comm, path.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file), MPI_SUCCESS);
    job.lose_victim();

    expect(MPI_File_write_ordered(file, &job.rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    succeeds(MPI_File_write_shared(file, &job.rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    succeeds(MPI_File_write_at_all(file, 100 + 4L * job.rank, &job.rank, 1, MPI_INT, MPI_STATUS_IGNORE));
    expect(MPI_File_write_at(file, 200 + 4L * job.rank, &job.rank, 1, MPI_INT, MPI_STATUS_IGNORE), MPI_SUCCESS);
    expect(MPI_File_set_size(file, 1000), MPIX_ERR_PROC_FAILED);
    succeeds(MPI_File_close(&file));
    require(file == MPI_FILE_NULL, "a file was not closed");
    expect(MPI_File_open(job.comm, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file), MPIX_ERR_PROC_FAILED);

    int stored = -1;
    expect(MPI_File_open(MPI_COMM_SELF, path.c_str(), MPI_MODE_RDONLY, MPI_INFO_NULL, &file), MPI_SUCCESS);
    MPI_File_read_at(file, 200 + 4L * job.rank, &stored, 1, MPI_INT, MPI_STATUS_IGNORE);
    expect(stored, job.rank);
    MPI_File_close(&file);

    MPI_Comm rest = MPI_COMM_NULL; // Its members wait for long enough to ask whether the late one is still there.
    MPIX_Comm_shrink(job.comm, &rest);
    expect(MPI_File_open(rest, path.c_str(), MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file),
           MPI_SUCCESS);
    usleep(job.is(0) ? 300'000 : 0);
    expect(MPI_File_close(&file), MPI_SUCCESS);
    expect(access(path.c_str(), F_OK), -1);
    MPI_Comm_free(&rest);
}
