/// Programs that deal with signals themselves. The argument names the scenario, which is to end with status 59.
#include <mpi.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <string>
#include <thread>

#include <semaphore.h>
#include <unistd.h>

namespace {

constexpr int status = 59;
sem_t crashed;

void probe() {
    int found = 0;
    MPI_Iprobe(0, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

void crash_inside_mpi(void (*handler)(int)) {
    std::signal(SIGSEGV, handler);
    MPI_Send(reinterpret_cast<void*>(4096), 100, MPI_INT, 0, 0, MPI_COMM_SELF);
}

void abort_as_handlers_do(int /*signal*/) {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Abort(MPI_COMM_SELF, status);
}

void start_after_crash(void (*body)()) {
    std::thread([body] {
        sem_wait(&crashed);
        body();
    }).detach();
}

void crash_in_one_thread() {
    crash_inside_mpi(abort_as_handlers_do);
}

void crash_after_second_thread() {
    std::thread(probe).join();
    crash_inside_mpi(abort_as_handlers_do);
}

void crash_as_second_thread_arrives() {
    start_after_crash(probe);
    crash_inside_mpi([](int signal) {
        sem_post(&crashed);
        usleep(200'000);
        abort_as_handlers_do(signal);
    });
}

void crash_beside_watchdog() {
    start_after_crash([] { MPI_Abort(MPI_COMM_SELF, status); });
    crash_inside_mpi([](int) {
        sem_post(&crashed);
        pause();
    });
}

void crash_beside_watchdog_after_second_thread() {
    std::thread(probe).join();
    crash_beside_watchdog();
}

void crash_inside_malloc() {
    std::signal(SIGABRT, abort_as_handlers_do);
    void* volatile block = std::malloc(5000);
    void* volatile neighbour = std::malloc(5000);
    std::free(block);
    std::free(block); // NOLINT(clang-analyzer-unix.Malloc)
    std::free(neighbour);
}

/// Each of these signals would end the process if a thread of the library took it.
void wait_for_blocked_signals() {
    MPI_Barrier(MPI_COMM_WORLD);
    for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGRTMIN}) {
        sigset_t set{};
        sigemptyset(&set);
        sigaddset(&set, signal);
        pthread_sigmask(SIG_BLOCK, &set, nullptr);
        kill(getpid(), signal);
        if (int received = 0; sigwait(&set, &received) != 0 || received != signal)
            return;
    }
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Abort(MPI_COMM_WORLD, status);
}

const std::map<std::string, void (*)()> scenarios{
    {"crash_in_one_thread", crash_in_one_thread},
    {"crash_after_second_thread", crash_after_second_thread},
    {"crash_as_second_thread_arrives", crash_as_second_thread_arrives},
    {"crash_beside_watchdog", crash_beside_watchdog},
    {"crash_beside_watchdog_after_second_thread", crash_beside_watchdog_after_second_thread},
    {"crash_inside_malloc", crash_inside_malloc},
    {"wait_for_blocked_signals", wait_for_blocked_signals},
};

} // namespace

int main(int /*argc*/, char** argv) {
    sem_init(&crashed, 0, 0);
    MPI_Init(nullptr, nullptr);
    scenarios.at(argv[1])();
    MPI_Finalize();
}
