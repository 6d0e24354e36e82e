/// Runs one scenario in which the rank VICTIM fails. Each rank that gets to the end prints "survived".
///
///     mpirun --with-ft ulfm -n 4 survivors SCENARIO VICTIM
#include "faults/groups.hpp"
#include "faults/messages.hpp"
#include "faults/windows.hpp"
#include "support/shared_file.hpp"

#include <chrono>
#include <map>
#include <string_view>

namespace {

std::vector<char*> arguments;

void finalizing(const Job& job) {
    std::vector<char> data(sizes.back());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(data.data(), sizes.back(), MPI_CHAR, job.victim, 0, job.comm);
    MPI_Issend(nullptr, 0, MPI_CHAR, job.victim, 0, job.comm, &request);
    MPI_Request_free(&request);
    job.lose_victim();
}

/// Nobody has talked to the victim, which ends as `end` has it.
template <void (*end)()>
void ending(const Job& job) {
    if (job.rank == job.victim)
        end();
    expect(MPI_Recv(nullptr, 0, MPI_CHAR, job.victim, 0, job.comm, MPI_STATUS_IGNORE), MPIX_ERR_PROC_FAILED);
    job.go_on();
}

/// A launcher may take its time before it ends a job.
void long_after(const Job& job) {
    job.lose_victim();
    sleep(4);
    job.go_on();
}

void fatal_error(const Job& job) {
    job.lose_victim();
    MPI_Comm_set_errhandler(job.comm, MPI_ERRORS_ARE_FATAL);
    MPI_Barrier(job.comm);
}

void abort_all(const Job& job) {
    job.meet();
    if (job.rank == job.victim)
        MPI_Abort(job.comm, 42);
    pause();
}

/// The victim takes the ranks of its parity with it, though they are outside MPI.
template <bool is_by_handler>
void abort_half(const Job& job) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm_split(job.comm, job.rank % 2, 0, &half);
    MPI_Comm_set_errhandler(half, MPI_ERRORS_ABORT);
    job.meet();
    if (job.rank == job.victim)
        is_by_handler ? MPI_Send(nullptr, 0, MPI_CHAR, job.size, 0, half) : MPI_Abort(half, 42);
    if (job.rank % 2 == job.victim % 2)
        pause();
    job.await_failures(job.size / 2);
    MPI_Comm_free(&half);
    job.go_on(job.size / 2);
}

/// For three seconds the victim is stopped and another rank computes, while the rest wait for both.
void slow_ranks(const Job& job) {
    int process = getpid();
    MPI_Bcast(&process, 1, MPI_INT, job.victim, job.comm);
    job.exchange_with_all();
    if (job.rank == job.victim)
        std::raise(SIGSTOP);
    if (job.is(0)) {
        for (const auto end = std::chrono::steady_clock::now() + std::chrono::seconds(3);
             std::chrono::steady_clock::now() < end;) {
        }
        kill(process, SIGCONT);
    }
    job.exchange_with_all();
    expect(MPI_Barrier(job.comm), MPI_SUCCESS);
    expect(job.known_failures(), 0);
    job.lose_victim();
}

/// Three times over, the rank with the victim's number dies and a new process takes that number. From the second time
/// on, it is a spawned process that dies.
void regrow_from(MPI_Comm comm, int victim, int round) {
    for (; round < 3; ++round) {
        const Job job(comm, victim);
        job.exchange_with_all();
        job.lose_victim();
        expect(MPI_Barrier(comm), MPIX_ERR_PROC_FAILED);
        MPI_Comm rest = MPI_COMM_NULL, both = MPI_COMM_NULL, merged = MPI_COMM_NULL;
        expect(MPIX_Comm_shrink(comm, &rest), MPI_SUCCESS);
        std::string next = std::to_string(round + 1);
        std::array<char*, 4> words{arguments[1], arguments[2], next.data(), nullptr};
        expect(MPI_Comm_spawn(arguments[0], words.data(), 1, MPI_INFO_NULL, 0, rest, &both, MPI_ERRCODES_IGNORE),
               MPI_SUCCESS);
        expect(MPI_Intercomm_merge(both, 0, &merged), MPI_SUCCESS);
        if (comm != MPI_COMM_WORLD)
            MPI_Comm_free(&comm);
        expect(MPI_Comm_split(merged, 0, job.rank, &comm), MPI_SUCCESS);
        for (MPI_Comm* used : {&rest, &both, &merged})
            MPI_Comm_free(used);
    }
    Ranks(comm).exchange_with_all();
    expect(Ranks(comm).size, 4);
    MPI_Comm_free(&comm);
}

void regrow(const Job& job) {
    MPI_Comm parent = MPI_COMM_NULL, merged = MPI_COMM_NULL, comm = MPI_COMM_NULL;
    MPI_Comm_get_parent(&parent);
    if (parent == MPI_COMM_NULL)
        return regrow_from(job.comm, job.victim, 0);
    MPI_Comm_set_errhandler(parent, MPI_ERRORS_RETURN);
    expect(MPI_Intercomm_merge(parent, 1, &merged), MPI_SUCCESS);
    expect(MPI_Comm_split(merged, 0, job.victim, &comm), MPI_SUCCESS);
    MPI_Comm_free(&merged);
    MPI_Comm_free(&parent);
    regrow_from(comm, job.victim, std::stoi(arguments[3]));
}

/// All die once a child of theirs has finished.
void outlive_child(const Job& job) {
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_get_parent(&other);
    const bool is_child = other != MPI_COMM_NULL;
    std::array<char*, 3> words{arguments[1], arguments[2], nullptr};
    if (!is_child)
        MPI_Comm_spawn(arguments[0], words.data(), 1, MPI_INFO_NULL, 0, job.comm, &other, MPI_ERRCODES_IGNORE);
    int child = getppid(); // Its mpirun.
    MPI_Bcast(&child, 1, MPI_INT, is_child ? MPI_ROOT : 0, other);
    MPI_Comm_disconnect(&other);
    if (is_child)
        return;
    require(eventually([&] { return kill(child, 0) != 0; }), "the child does not end");
    std::raise(SIGKILL);
}

/// Works until the test has taken the victim's host away, and goes on again when the input of rank 0 ends.
void lose_host(const Job& job) {
    job.exchange_with_all();
    job.meet();
    if (job.rank == 0)
        say("ready");
    for (int count = 1; MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MAX, job.comm) == MPI_SUCCESS;)
        usleep(1000);
    MPIX_Comm_revoke(job.comm);
    job.go_on();
    if (job.rank == 0) {
        say("shrunk");
        while (std::getchar() != EOF) {
        }
    }
    job.go_on();
}

const std::map<std::string_view, void (*)(const Job&)> scenarios{
    {"named-calls", named_calls},
    {"wildcards", wildcards},
    {"half-done", half_done},
    {"accepting", accepting},
    {"last-words", last_words},
    {"revocation", revocation},
    {"revoked-send", revoked_send},
    {"agreement", agreement},
    {"mid-short-message", death_in_mid_write<400, false>},
    {"mid-eager-message", death_in_mid_write<6000, false>},
    {"mid-long-message", death_in_mid_write<1'000'000, false>},
    {"mid-short-collective", death_in_mid_write<16, true>},
    {"mid-long-collective", death_in_mid_write<200'000, true>},
    {"collectives", collectives},
    {"constructors", constructors},
    {"half-duplicated", half_duplicated},
    {"created-windows", windows<false>},
    {"allocated-windows", windows<true>},
    {"open-epochs", open_epochs},
    {"dynamic-window", dynamic_window},
    {"files", files},
    {"finalizing", finalizing},
    {"long-after", long_after},
    {"killed", ending<[] { std::raise(SIGKILL); }>},
    {"exit-0", ending<[] { std::_Exit(0); }>},
    {"exit-5", ending<[] { std::_Exit(5); }>},
    {"abort-self", ending<[] { MPI_Abort(MPI_COMM_SELF, 42); }>},
    {"abort-half", abort_half<false>},
    {"errors-abort", abort_half<true>},
    {"abort-all", abort_all},
    {"fatal-error", fatal_error},
    {"slow-ranks", slow_ranks},
    {"regrow", regrow},
    {"outlive-child", outlive_child},
    {"lose-host", lose_host},
};

/// With no world model, so that finalizing waits for nobody.
void in_session(int victim) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Group group = MPI_GROUP_NULL;
    MPI_Comm comm = MPI_COMM_NULL, late = MPI_COMM_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    expect(MPI_Comm_create_from_group(group, "first", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm), MPI_SUCCESS);
    const Job job(comm, victim);
    job.lose_victim();
    expect(MPI_Comm_create_from_group(group, "late", MPI_INFO_NULL, MPI_ERRORS_RETURN, &late), MPIX_ERR_PROC_FAILED);
    job.go_on();
    MPI_Group_free(&group);
    expect(MPI_Comm_free(&comm), MPI_SUCCESS);
    expect(MPI_Session_finalize(&session), MPI_SUCCESS);
}

} // namespace

int main(int count, char** words) {
    arguments.assign(words, words + count);
    const int victim = std::stoi(arguments.at(2));
    if (arguments[1] == std::string_view("session")) {
        in_session(victim);
    } else {
        MPI_Init(nullptr, nullptr);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        scenarios.at(arguments[1])(Job(MPI_COMM_WORLD, victim));
        expect(MPI_Finalize(), MPI_SUCCESS);
    }
    say("survived");
}
