/// Jobs in which ranks wait for long: some for ever, and some only until a slow rank or thread comes.
///
/// The argument names the scenario. The tests find the line of a call by the comment at its end.
#include <mpi.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <ctime>
#include <future>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <semaphore.h>
#include <sys/file.h>
#include <unistd.h>

namespace {

int rank = 0;
int size = 0;
std::array<char, 1 << 20> large;

/// Longer than mpirun takes to find a deadlock.
void dawdle() {
    const char* seconds = std::getenv("DAWDLE_SECONDS"); // That takes longer on several hosts.
    usleep(seconds ? std::stoi(seconds) * 1'000'000 : 3'500'000);
}

void send_to(int peer, MPI_Comm comm = MPI_COMM_WORLD, int tag = 7) {
    MPI_Send(&rank, 1, MPI_INT, peer, tag, comm);
}

void receive_from(int peer, MPI_Comm comm = MPI_COMM_WORLD) {
    int value = 0;
    MPI_Recv(&value, 1, MPI_INT, peer, 7, comm, MPI_STATUS_IGNORE); // receive
}

/// Initializes and finalizes MPI through a session.
struct Session {
    explicit Session(const char* thread_level = nullptr) {
        MPI_Info info = MPI_INFO_NULL;
        MPI_Info_create(&info);
        if (thread_level)
            MPI_Info_set(info, "thread_level", thread_level);
        MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
        MPI_Info_free(&info);
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
        MPI_Comm_create_from_group(group, "long_waits", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm); // create
        MPI_Group_free(&group);
        MPI_Comm_rank(comm, &own_rank);
    }
    ~Session() {
        MPI_Comm_free(&comm);
        MPI_Session_finalize(&session);
    }
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;

    MPI_Session session = MPI_SESSION_NULL;
    MPI_Comm comm = MPI_COMM_NULL;
    int own_rank = 0;
};

/// Rank 1 asks for a lock on rank 0 while the last rank holds it.
void contend_for_lock(bool in_shared_memory, void (*while_holding)()) {
    MPI_Win window = MPI_WIN_NULL;
    void* base = nullptr;
    if (in_shared_memory)
        MPI_Win_allocate(4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, static_cast<void*>(&base), &window);
    else
        MPI_Win_create(large.data(), 4, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    if (rank == 1)
        receive_from(size - 1);
    if (rank > 0) {
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window); // lock
        MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush(0, window);
        if (rank == size - 1) {
            send_to(1);
            while_holding();
        }
        MPI_Win_unlock(0, window);
    }
    if (rank < 2)
        rank == 0 ? receive_from(1) : send_to(0);
    MPI_Win_free(&window);
}

// These scenarios deadlock.

void cycle() {
    receive_from((rank + 1) % size);
}

void head_to_head() {
    MPI_Send(large.data(), large.size(), MPI_CHAR, 1 - rank, 7, MPI_COMM_WORLD); // send
}

void wrong_tag() {
    if (rank == 0)
        send_to(1, MPI_COMM_WORLD, 8);
    receive_from(1 - rank);
}

void mismatched_collectives() {
    if (rank == 0)
        MPI_Barrier(MPI_COMM_WORLD); // barrier
    else
        MPI_Allreduce(MPI_IN_PLACE, &size, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); // allreduce
}

void absent_from_nonblocking_collective() {
    if (rank == 1)
        return receive_from(0);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE); // wait_for_barrier
}

/// So many calls come first that the last ones use flags in shared memory.
void after_many_barriers(void (*on_rank_2)()) {
    for (int call = 0; call < 100; ++call)
        MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 2)
        on_rank_2();
    MPI_Barrier(MPI_COMM_WORLD); // last_barrier
}

void finalizing_sender() {
    if (rank == 0)
        MPI_Probe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // probe
}

void cycle_beside_busy_rank() {
    MPI_Comm pair = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, rank == 0, rank, &pair);
    MPI_Comm_set_name(pair, "pair");
    if (rank == 0)
        pause();
    receive_from(2 - rank, pair);
}

void cycle_beside_idle_pool() {
    static sem_t work;
    sem_init(&work, 0, 0);
    for (int worker = 0; worker < 3; ++worker)
        std::thread(sem_wait, &work).detach();
    cycle();
}

void cycle_after_second_thread() {
    {
        const Session session("MPI_THREAD_MULTIPLE");
        std::thread([&] { MPI_Barrier(session.comm); }).join();
    }
    cycle();
}

void cycle_at_highest_thread_level() {
    const Session session("MPI_THREAD_MULTIPLE");
    receive_from(1 - session.own_rank, session.comm);
}

void probe_for(int peer) {
    MPI_Probe(peer, 8, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // thread_probe
}

/// A handler could wake a thread that waits for a semaphore, but none that waits in MPI or joins another.
void cycle_on_two_threads() {
    std::signal(SIGINT, [](int) {});
    const std::jthread prober(probe_for, 1 - rank);
    cycle();
}

void cycle_behind_join() {
    std::signal(SIGINT, [](int) {});
    std::thread(cycle).join();
}

void cycle_on_many_threads() {
    for (int thread = 0; thread < 9; ++thread)
        std::thread(cycle).detach();
    cycle();
}

/// Ranks 0 and 1 could be released by their second threads, which do so when the file "go" appears.
void cycle_beside_thread(void (*pass_time)()) {
    const std::jthread sender([pass_time] {
        while (access("go", F_OK) != 0)
            pass_time();
        send_to(1 - rank);
    });
    cycle();
}

/// The report has to find the communicator of each send.
void many_communicators() {
    std::vector<MPI_Request> requests(150'000);
    for (MPI_Request& request : requests) {
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        MPI_Comm_set_name(comm, ("copy " + std::to_string(&request - requests.data())).c_str());
        MPI_Issend(nullptr, 0, MPI_INT, 0, 7, comm, &request);
    }
    MPI_Wait(requests.data(), MPI_STATUS_IGNORE); // wait
}

void finalized_session() {
    if (const Session session; session.own_rank == 0)
        receive_from(1, session.comm);
    pause();
}

/// Every rank holds this until it exits, so that one which takes it exclusively has outlived the others.
int take_shared_lock(const char* path) {
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (flock(file, LOCK_SH) != 0)
        std::abort();
    return file;
}

void exited_member() {
    const int lock = take_shared_lock("exited_member.lock");
    if (Session().own_rank == 0) {
        flock(lock, LOCK_EX);
        const Session second;
    }
}

void message_to_exited_rank() {
    const int lock = take_shared_lock("message_to_exited_rank.lock");
    const Session session;
    if (session.own_rank == 0) {
        flock(lock, LOCK_EX);
        send_to(1, session.comm);
        receive_from(1, session.comm);
    }
}

// These scenarios are only slow.

/// Rank 0's main thread and rank 1 wait for each other, but rank 0's other thread waits for a rank that is slow.
void slow_peer_of_second_thread() {
    if (rank == 0) {
        const std::jthread relay([] {
            MPI_Probe(2, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            receive_from(2);
            send_to(1);
        });
        return receive_from(1);
    }
    rank == 1 ? receive_from(0) : dawdle();
    send_to(0);
}

/// Two threads of rank 0 wait in MPI, and a third is yet to call it.
void slow_third_thread() {
    if (rank == 1) {
        receive_from(0);
        send_to(0);
        return send_to(0);
    }
    const std::jthread receiver([] { receive_from(1); });
    const std::jthread sender([] {
        dawdle();
        send_to(1);
    });
    receive_from(1);
}

void slow_behind_join() {
    std::thread([] {
        rank == 0 ? receive_from(1) : dawdle();
        if (rank == 1)
            send_to(0);
    }).join();
}

void slow_chain() {
    rank == size - 1 ? dawdle() : receive_from(rank + 1);
    if (rank > 0)
        send_to(rank - 1);
}

void slow_wildcard() {
    if (rank == 2) {
        dawdle();
        send_to(0);
    } else {
        receive_from(rank == 0 ? MPI_ANY_SOURCE : 0);
    }
    if (rank == 0)
        send_to(1);
}

/// Of the two that rank 0 waits for, one is blocked, and the other will send on a communicator that rank 0 has freed.
void slow_alternative() {
    MPI_Comm other = MPI_COMM_NULL;
    MPI_Comm_dup(MPI_COMM_WORLD, &other);
    std::array<MPI_Request, 2> requests{MPI_REQUEST_NULL, MPI_REQUEST_NULL};
    if (rank == 0) {
        MPI_Irecv(large.data(), 1, MPI_INT, 1, 7, MPI_COMM_WORLD, requests.data());
        MPI_Irecv(&large[4], 1, MPI_INT, 2, 7, other, &requests[1]);
    } else if (rank == 1) {
        receive_from(0);
        send_to(0);
    } else {
        dawdle();
        send_to(0, other);
    }
    MPI_Comm_free(&other);
    int index = 0;
    MPI_Waitany(2, requests.data(), &index, MPI_STATUS_IGNORE);
    if (rank == 0)
        send_to(1);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

/// Ranks 2 and 3 wait for each other, but rank 2 will pass the broadcast on while it does.
void slow_root() {
    if (rank == 0)
        dawdle();
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(large.data(), 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    if (rank == 2)
        receive_from(3);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank == 3)
        send_to(2);
}

void slow_partition() {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0)
        MPI_Psend_init(large.data(), 1, 1, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    else
        MPI_Precv_init(large.data(), 1, 1, MPI_INT, 0, 7, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) {
        dawdle();
        MPI_Pready(0, request);
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
}

void slow_receiver_of_buffered_send() {
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    if (rank == 0) {
        MPI_Bsend(large.data(), large.size(), MPI_CHAR, 2, 7, MPI_COMM_WORLD);
        MPI_Buffer_flush();
        send_to(1);
    } else if (rank == 1) {
        receive_from(0);
    } else {
        dawdle();
        MPI_Recv(large.data(), large.size(), MPI_CHAR, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

void signal_self(int signal, long milliseconds) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = signal;
    timer_t timer{};
    const itimerspec when{{}, {milliseconds / 1000, milliseconds % 1000 * 1'000'000}};
    if (timer_create(CLOCK_MONOTONIC, &event, &timer) != 0 || timer_settime(timer, 0, &when, nullptr) != 0)
        std::abort();
}

/// Rank 1 is stopped in its receive before the message comes, so both seem to wait for each other.
void stopped_receiver() {
    if (rank == 0) {
        usleep(800'000);
        send_to(1);
        receive_from(1);
    } else {
        signal_self(SIGSTOP, 500);
        signal_self(SIGCONT, 4300);
        receive_from(0);
        send_to(0);
    }
}

void slow_thread() {
    const Session session("MPI_THREAD_MULTIPLE");
    const std::jthread sender([&] {
        dawdle();
        send_to(1 - session.own_rank, session.comm);
    });
    receive_from(1 - session.own_rank, session.comm);
}

/// Rank 0 has promised to use one thread, until another opens a session of its own, in which it is slow too.
void late_thread() {
    const auto meet = [] {
        const Session session("MPI_THREAD_MULTIPLE");
        if (rank == 1)
            return receive_from(0, session.comm);
        dawdle();
        send_to(1, session.comm);
    };
    if (rank == 1) {
        meet();
        return send_to(0);
    }
    const std::jthread other([&] {
        dawdle();
        meet();
    });
    receive_from(1);
}

/// Under plain MPI_Init, rank 0 waits for the answer to what its other thread has yet to send.
void with_late_sender(void (*delay)()) {
    if (rank == 1) {
        receive_from(0);
        return send_to(0);
    }
    const std::jthread sender([delay] {
        delay();
        send_to(1);
    });
    receive_from(1);
}

void wait_with_time_limit() {
    std::promise<void> never;
    never.get_future().wait_for(std::chrono::milliseconds(3500));
}

void wait_for_signal_handler() {
    static sem_t signalled;
    sem_init(&signalled, 0, 0);
    std::signal(SIGUSR1, [](int) { sem_post(&signalled); });
    signal_self(SIGUSR1, 3500);
    while (sem_wait(&signalled) != 0) {
    }
}

void slow_generalized_request() {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Grequest_start(nullptr, nullptr, nullptr, nullptr, &request);
    const std::jthread worker([request] {
        dawdle();
        MPI_Grequest_complete(request);
    });
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

/// The receive alone would never end rank 0's wait.
void slow_generalized_alternative() {
    if (rank == 1) {
        receive_from(0);
        return send_to(0);
    }
    std::array<MPI_Request, 2> requests{};
    MPI_Grequest_start(nullptr, nullptr, nullptr, nullptr, requests.data());
    MPI_Irecv(large.data(), 1, MPI_INT, 1, 7, MPI_COMM_WORLD, &requests[1]);
    const std::jthread worker([request = requests[0]] {
        dawdle();
        MPI_Grequest_complete(request);
    });
    int index = 0;
    MPI_Waitany(2, requests.data(), &index, MPI_STATUS_IGNORE);
    send_to(1);
    MPI_Waitall(2, requests.data(), MPI_STATUSES_IGNORE);
}

void slow_between_sessions() {
    if (Session().own_rank == 1)
        dawdle();
    const Session second;
    second.own_rank == 0 ? receive_from(1, second.comm) : send_to(0, second.comm);
}

/// The second communicator takes the place of one whose session has been finalized.
void slow_in_second_session() {
    const int own_rank = Session().own_rank;
    const Session second;
    if (own_rank == 0)
        return receive_from(1, second.comm);
    dawdle();
    send_to(0, second.comm);
}

using Scenarios = std::map<std::string, void (*)()>;

const Scenarios with_world{
    {"cycle", cycle},
    {"head_to_head", head_to_head},
    {"wrong_tag", wrong_tag},
    {"mismatched_collectives", mismatched_collectives},
    {"absent_from_nonblocking_collective", absent_from_nonblocking_collective},
    {"absent_from_flags", [] { after_many_barriers([] { receive_from(0); }); }},
    {"late_for_flags", [] { after_many_barriers(dawdle); }},
    {"finalizing_sender", finalizing_sender},
    {"cycle_beside_busy_rank", cycle_beside_busy_rank},
    {"cycle_after_second_thread", cycle_after_second_thread},
    {"cycle_beside_idle_pool", cycle_beside_idle_pool},
    {"cycle_on_two_threads", cycle_on_two_threads},
    {"cycle_on_many_threads", cycle_on_many_threads},
    {"cycle_behind_join", cycle_behind_join},
    {"cycle_beside_sleeping_thread", [] { cycle_beside_thread([] { usleep(100'000); }); }},
    {"cycle_beside_computing_thread", [] { cycle_beside_thread([] {}); }},
    {"slow_peer_of_second_thread", slow_peer_of_second_thread},
    {"slow_third_thread", slow_third_thread},
    {"slow_behind_join", slow_behind_join},
    {"many_communicators", many_communicators},
    {"private_lock_never_released", [] { contend_for_lock(false, [] { receive_from(1); }); }},
    {"lock_never_released", [] { contend_for_lock(true, [] { receive_from(1); }); }},
    {"slow_chain", slow_chain},
    {"slow_wildcard", slow_wildcard},
    {"slow_alternative", slow_alternative},
    {"slow_root", slow_root},
    {"slow_partition", slow_partition},
    {"slow_receiver_of_buffered_send", slow_receiver_of_buffered_send},
    {"slow_holder_of_shared_memory", [] { contend_for_lock(true, dawdle); }},
    {"slow_holder_of_private_memory", [] { contend_for_lock(false, dawdle); }},
    {"stopped_receiver", stopped_receiver},
    {"late_thread", late_thread},
    {"sleeping_sender", [] { with_late_sender(dawdle); }},
    {"sender_with_time_limit", [] { with_late_sender(wait_with_time_limit); }},
    {"sender_woken_by_signal", [] { with_late_sender(wait_for_signal_handler); }},
    {"slow_generalized_request", slow_generalized_request},
    {"slow_generalized_alternative", slow_generalized_alternative},
};

const Scenarios with_sessions{
    {"finalized_session", finalized_session},
    {"cycle_at_highest_thread_level", cycle_at_highest_thread_level},
    {"exited_member", exited_member},
    {"message_to_exited_rank", message_to_exited_rank},
    {"slow_thread", slow_thread},
    {"slow_between_sessions", slow_between_sessions},
    {"slow_in_second_session", slow_in_second_session},
};

} // namespace

int main(int /*argc*/, char** argv) {
    if (with_sessions.contains(argv[1])) {
        with_sessions.at(argv[1])();
        return 0;
    }
    MPI_Init(nullptr, nullptr);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    with_world.at(argv[1])();
    MPI_Finalize(); // finalize
}
