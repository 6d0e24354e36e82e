// What the progress thread must not do to the program. Two ranks.
#include "progress/transfer.hpp"

#include <array>
#include <atomic>
#include <cfenv>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace {

/// Counts the calls of the program's callbacks and signal handlers.
struct Calls {
    static inline std::atomic<int> on_own_thread;
    static inline std::atomic<int> on_other_threads;

    static void note() { ++(gettid() == getpid() ? on_own_thread : on_other_threads); }
    static void reset() { on_own_thread = on_other_threads = 0; }
};

void note_error(MPI_Comm* /*comm*/, int* /*code*/, ...) {
    Calls::note();
}

/// Neither end can finish these alone, on any transport, so the progress thread of each rank gets work.
void put_both_threads_to_work() {
    for (const Away away : {Away::sender, Away::receiver})
        Transfer{.away = away, .bytes = long_size, .start_send = MPI_Issend, .send_stride = 2, .receive_stride = 2}
            .run();
}

struct Usage {
    long context_switches;
    long microseconds;
};

Usage usage_of_other_threads() {
    const auto usage_of = [](int whom, clockid_t clock) {
        rusage usage{};
        timespec time{};
        getrusage(whom, &usage);
        clock_gettime(clock, &time);
        return Usage{usage.ru_nvcsw + usage.ru_nivcsw, time.tv_sec * 1'000'000 + time.tv_nsec / 1000};
    };
    // A switch of this thread between the readings would count as another thread's.
    for (;;) {
        const Usage own = usage_of(RUSAGE_THREAD, CLOCK_THREAD_CPUTIME_ID);
        const Usage all = usage_of(RUSAGE_SELF, CLOCK_PROCESS_CPUTIME_ID);
        if (usage_of(RUSAGE_THREAD, CLOCK_THREAD_CPUTIME_ID).context_switches == own.context_switches)
            return {all.context_switches - own.context_switches, all.microseconds - own.microseconds};
    }
}

/// Computes for over a second, unless another thread runs meanwhile.
bool computes_undisturbed() {
    const Usage before = usage_of_other_threads();
    const auto end = std::chrono::steady_clock::now() + std::chrono::milliseconds(1200);
    while (std::chrono::steady_clock::now() < end)
        if (usage_of_other_threads().context_switches != before.context_switches)
            return false;
    return usage_of_other_threads().microseconds - before.microseconds < 100'000; // One that spins need not switch.
}

bool is_forked_child = false;

} // namespace

/// A forked child has lost the threads whose stacks point to some of its memory, which LeakSanitizer would report.
extern "C" int __lsan_is_turned_off() {
    return is_forked_child;
}

TEST_CASE("a user-defined operation runs only on the program's thread, and holds up nothing else", "[callbacks]") {
    const int count = GENERATE(1, 100'000);
    const int absent = GENERATE(0, 1);
    CAPTURE(count, absent);
    Calls::reset();
    MPI_Op sum = MPI_OP_NULL;
    const auto add = [](void* in, void* in_out, int* length, MPI_Datatype*) {
        Calls::note();
        for (int index = 0; index < *length; ++index)
            static_cast<int*>(in_out)[index] += static_cast<int*>(in)[index];
    };
    MPI_Op_create(add, /*commute=*/1, &sum);

    std::vector<int> by_callback(count, 1), predefined(count, 2);
    MPI_Request held = MPI_REQUEST_NULL, other = MPI_REQUEST_NULL;
    finish_without(rank_in() != absent, [&] {
        MPI_Iallreduce(MPI_IN_PLACE, by_callback.data(), count, MPI_INT, sum, MPI_COMM_WORLD, &held);
        MPI_Iallreduce(MPI_IN_PLACE, predefined.data(), count, MPI_INT, MPI_SUM, MPI_COMM_WORLD, &other);
    });
    finish_without(rank_in() == absent, [&] { MPI_Wait(&other, MPI_STATUS_IGNORE); });
    MPI_Wait(&held, MPI_STATUS_IGNORE);
    MPI_Op_free(&sum);

    CHECK((by_callback == std::vector(count, 2)));
    CHECK((predefined == std::vector(count, 4)));
    CHECK(Calls::on_other_threads == 0);
}

TEST_CASE("a reduction rounds as its rank did when it started it, whichever thread computes it", "[process]") {
    const int absent = GENERATE(0, 1);
    double sum = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(MPI_COMM_WORLD, &request); // So that an alarm has been set under the usual mode.
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    const double term = rank_in() == 0 ? 1 : 0x1p-60;
    std::fesetround(FE_UPWARD);
    finish_without(rank_in() != absent,
                   [&] { MPI_Iallreduce(&term, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD, &request); });
    const double rounded_up = 1 + 0x1p-52;
    const bool has_arrived = rank_in() != absent || arrives_unattended(&sum, &rounded_up, sizeof sum);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    std::fesetround(FE_TONEAREST);
    CHECK(has_arrived);
    CHECK(sum == rounded_up);
}

TEST_CASE("the handler of an error that occurs while a rank is away runs on the program's thread", "[callbacks]") {
    const PrivateWorld world;
    Calls::reset();
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_Comm_create_errhandler(note_error, &handler);
    MPI_Comm_set_errhandler(world, handler);
    MPI_Errhandler_free(&handler);

    Bytes message(GENERATE(8, long_size));
    const int bytes = static_cast<int>(message.size());
    MPI_Request request = MPI_REQUEST_NULL;
    if (world.rank == 1)
        MPI_Irecv(message.data(), bytes - 1, MPI_BYTE, 0, 0, world, &request);
    finish_without(world.rank == 1, [&] {
        if (world.rank == 0)
            MPI_Ssend(message.data(), bytes, MPI_BYTE, 1, 0, world);
        else
            CHECK(class_of(MPI_Wait(&request, MPI_STATUS_IGNORE)) == MPI_ERR_TRUNCATE);
    });
    CHECK(Calls::on_own_thread == world.rank);
    CHECK(Calls::on_other_threads == 0);
}

TEST_CASE("an attribute's callback runs on the program's thread when an operation outlives its datatype",
          "[callbacks]") {
    Calls::reset();
    int key = MPI_KEYVAL_INVALID;
    const auto note_deletion = [](MPI_Datatype, int, void*, void*) {
        Calls::note();
        return int{MPI_SUCCESS};
    };
    MPI_Type_create_keyval(MPI_TYPE_NULL_COPY_FN, note_deletion, &key, nullptr);
    Bytes message(std::size_t{2} * long_size);
    MPI_Request request = MPI_REQUEST_NULL;
    {
        const OwnedType gapped = every_second(long_size, MPI_BYTE);
        MPI_Type_set_attr(gapped, key, nullptr);
        if (rank_in() == 0) {
            MPI_Isend(message.data(), 1, gapped, 1, 0, MPI_COMM_WORLD, &request);
            MPI_Request_free(&request);
        } else {
            MPI_Irecv(message.data(), 1, gapped, 0, 0, MPI_COMM_WORLD, &request);
        }
    }
    finish_without(rank_in() == 0, [&] { MPI_Wait(&request, MPI_STATUS_IGNORE); });
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Type_free_keyval(&key);
    CHECK(Calls::on_own_thread == 1);
    CHECK(Calls::on_other_threads == 0);
}

TEST_CASE("a signal that the program blocks stays pending while the progress thread works", "[process]") {
    const std::array signals{SIGHUP,  SIGINT,  SIGQUIT, SIGUSR1, SIGUSR2,  SIGPIPE,
                             SIGALRM, SIGTERM, SIGCHLD, SIGPROF, SIGRTMIN, SIGRTMAX};
    put_both_threads_to_work(); // A thread that starts on demand must not merely inherit the mask below.
    Calls::reset();
    sigset_t blocked{}, old_mask{};
    sigemptyset(&blocked);
    for (const int signal : signals)
        sigaddset(&blocked, signal);
    pthread_sigmask(SIG_BLOCK, &blocked, &old_mask);
    std::vector<sighandler_t> old_handlers;
    for (const int signal : signals) {
        old_handlers.push_back(std::signal(signal, [](int) { Calls::note(); }));
        kill(getpid(), signal);
    }

    put_both_threads_to_work();
    std::size_t pending = 0;
    for (const timespec no_time{}; sigtimedwait(&blocked, nullptr, &no_time) > 0;)
        ++pending;
    CHECK(pending == signals.size());
    CHECK(Calls::on_other_threads == 0);

    for (std::size_t index = 0; index < signals.size(); ++index)
        std::signal(signals[index], old_handlers[index]);
    pthread_sigmask(SIG_SETMASK, &old_mask, nullptr);
}

TEST_CASE("transfers go on across fork and system, and the child can exit", "[process]") {
    constexpr int bytes = 4 * mebibyte;
    const int absent = GENERATE(0, 1);
    CAPTURE(absent);
    const int peer = 1 - rank_in();
    const OwnedType gapped = every_second(bytes / 2, MPI_BYTE);
    const Bytes sent = pattern(bytes, rank_in());
    Bytes whole(bytes), halved(bytes / 2);
    std::array<MPI_Request, 4> requests{};
    MPI_Irecv(whole.data(), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(halved.data(), bytes / 2, MPI_BYTE, peer, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(sent.data(), bytes, MPI_BYTE, peer, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(sent.data(), 1, gapped, peer, 1, MPI_COMM_WORLD, &requests[3]);

    // The forks begin as the peer starts to wait, so that some find the progress thread at work.
    meet();
    if (rank_in() == absent) {
        std::fflush(nullptr);
        std::array<pid_t, 8> children{};
        for (pid_t& child : children) {
            child = fork();
            is_forked_child = child == 0;
            if (is_forked_child)
                std::exit(7);
            REQUIRE(child > 0);
        }
        CHECK(std::system("exit 5") == W_EXITCODE(5, 0));
        for (const pid_t child : children) {
            int status = 0;
            REQUIRE(eventually([&] { return waitpid(child, &status, WNOHANG) == child; }));
            CHECK(status == W_EXITCODE(7, 0));
        }
    } else {
        MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);
    }
    meet();
    MPI_Waitall(requests.size(), requests.data(), MPI_STATUSES_IGNORE);

    CHECK(holds_pattern(whole, peer));
    int wrong = 0;
    for (std::size_t index = 0; index < halved.size(); ++index)
        wrong += halved[index] != whole[2 * index];
    CHECK(wrong == 0);
    put_both_threads_to_work(); // A child's exit must not have stopped its parent's thread.
}

// Not beside the others, since ThreadSanitizer has a thread that wakes.
TEST_CASE("no thread wakes while the program computes with nothing pending", "[.quiet]") {
    put_both_threads_to_work();
    REQUIRE(eventually(computes_undisturbed));
    put_both_threads_to_work(); // A thread that has come to rest can still be woken.
}

TEST_CASE("no thread wakes for a window that nobody accesses", "[.quiet]") {
    const TestWindow<int> window(MPI_WIN_FLAVOR_CREATE, 1);
    put_both_threads_to_work();
    REQUIRE(eventually(computes_undisturbed));
}

TEST_CASE("with the progress thread turned off, a message waits for the end that is away", "[.off]") {
    Bytes message = pattern(long_size, rank_in());
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in() == 1)
        MPI_Irecv(message.data(), long_size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
    meet();
    if (rank_in() == 0) {
        MPI_Issend(message.data(), long_size, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
        int is_done = 0;
        // Several times as long as the thread would leave work alone.
        for (const double end = MPI_Wtime() + 0.4; !is_done && MPI_Wtime() < end;)
            MPI_Test(&request, &is_done, MPI_STATUS_IGNORE);
        CHECK(!is_done);
    }
    meet();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(holds_pattern(message, 0));
}

// test_endings.py runs the remaining cases, and judges how their jobs end.

TEST_CASE("both threads work, and the job ends as usual", "[.work]") {
    put_both_threads_to_work();
}

TEST_CASE("both threads work, and then each rank receives and none sends", "[.deadlock]") {
    put_both_threads_to_work();
    MPI_Recv(nullptr, 0, MPI_INT, 1 - rank_in(), 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    FAIL("a message arrived that nobody sent");
}

TEST_CASE("a rank waits long for one whose thread has served it and gone back to sleep", "[.slow]") {
    put_both_threads_to_work();
    Bytes message = pattern(long_size, rank_in());
    if (rank_in() == 0) {
        MPI_Ssend(message.data(), long_size, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
        MPI_Recv(nullptr, 0, MPI_INT, 1, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    } else {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Irecv(message.data(), long_size, MPI_BYTE, 0, 0, MPI_COMM_WORLD, &request);
        usleep(3'500'000); // Longer than mpirun takes to report a deadlock.
        MPI_Send(nullptr, 0, MPI_INT, 0, 7, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    CHECK(holds_pattern(message, 0));
}

TEST_CASE("a rank exits while its thread serves a peer that never stops", "[.exit]") {
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank_in() == 0) {
        meet();
        std::exit(3);
    }
    for (long round = 0;; ++round) {
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Issend(nullptr, 0, MPI_INT, 0, 0, MPI_COMM_WORLD, &request);
        MPI_Cancel(&request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        if (round == 10)
            meet();
    }
}
