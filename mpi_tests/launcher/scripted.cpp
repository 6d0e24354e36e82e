/// An MPI program that does what its arguments say, in order, so that a test can script each rank.
#include <mpi.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <string>
#include <thread>
#include <utility>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

namespace {

int world_rank() {
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    return rank;
}

int world_attribute(int key) {
    int* value = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, key, static_cast<void*>(&value), &found);
    return found ? *value : -1;
}

/// Sums the ranks along a chain from the last to the first, which shows that all are in one job.
void print_sum(int) {
    const int rank = world_rank();
    int size = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    int sum = 0;
    MPI_Recv(&sum, 1, MPI_INT, rank + 1 < size ? rank + 1 : MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    sum += rank;
    if (rank == 0)
        std::printf("sum %d\n", sum);
    else
        MPI_Send(&sum, 1, MPI_INT, rank - 1, 0, MPI_COMM_WORLD);
}

/// Sends a message of so many KiB from rank 0 to rank 1, which receives it only when it has arrived.
void transfer(int kibibytes) {
    std::string message(std::size_t{1024} * kibibytes, 'x');
    const auto bytes = static_cast<int>(message.size());
    if (world_rank() == 0) {
        MPI_Send(message.data(), bytes, MPI_CHAR, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Probe(0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        MPI_Recv(message.data(), bytes, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
}

void print_place(int) {
    std::printf("rank %d program %d universe %d\n", world_rank(), world_attribute(MPI_APPNUM),
                world_attribute(MPI_UNIVERSE_SIZE));
}

void print_process_sets(int) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    int count = 0;
    MPI_Session_get_num_psets(session, MPI_INFO_NULL, &count);
    for (int index = 0; index < count; ++index) {
        std::string name(MPI_MAX_PSET_NAME_LEN, '\0');
        int size = MPI_MAX_PSET_NAME_LEN;
        MPI_Session_get_nth_pset(session, MPI_INFO_NULL, index, &size, name.data());
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Group_from_session_pset(session, name.c_str(), &group);
        MPI_Group_size(group, &size);
        MPI_Group_free(&group);
        std::printf("%s=%d\n", name.c_str(), size);
    }
    MPI_Session_finalize(&session);
}

/// Leaves it to stdio when to flush, which after `buffer_output` it does in mid-line.
void print_lines(int count) {
    for (int line = 0; line < count; ++line)
        std::printf("rank %d line %d %s\n", world_rank(), line, std::string(line % 100, 'x').c_str());
}

void print_send_error(int destination) {
    int error_class = 0;
    MPI_Error_class(MPI_Send(nullptr, 0, MPI_INT, destination, 0, MPI_COMM_WORLD), &error_class);
    std::puts(error_class == MPI_ERR_RANK ? "MPI_ERR_RANK" : "something else");
}

void receive(int source) {
    MPI_Recv(nullptr, 0, MPI_INT, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); // receive
}

void hang(int) {
    for (;;)
        pause();
}

volatile std::sig_atomic_t is_asked_to_end = 0;

/// Waits for a request to end, and then takes so many seconds to save its work.
void write_checkpoint(int seconds) {
    for (const int signal : {SIGTERM, SIGINT, SIGHUP})
        std::signal(signal, [](int) { is_asked_to_end = 1; });
    std::fputs("ready\n", stderr);
    while (!is_asked_to_end)
        usleep(10'000);
    std::this_thread::sleep_for(std::chrono::seconds(seconds));
    std::puts("saved");
}

/// A child in a session of its own, out of reach of any process group, with a child of its own.
void start_daemon(int) {
    if (fork() != 0)
        return;
    setsid();
    fork();
    hang(0);
}

void open_session(int) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
}

/// In a session of its own, makes a communicator of the first so many ranks, on which each sends to all.
void meet(int ranks) {
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group everybody = MPI_GROUP_NULL;
    MPI_Group members = MPI_GROUP_NULL;
    MPI_Group_from_session_pset(session, "mpi://WORLD", &everybody);
    int range[1][3] = {{0, ranks - 1, 1}};
    MPI_Group_range_incl(everybody, 1, range, &members);
    MPI_Comm comm = MPI_COMM_NULL;
    MPI_Comm_create_from_group(members, "meet", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    for (int rank = 0; rank < ranks; ++rank)
        MPI_Send(nullptr, 0, MPI_INT, rank, 0, comm);
    for (int rank = 0; rank < ranks; ++rank)
        MPI_Recv(nullptr, 0, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&members);
    MPI_Group_free(&everybody);
    MPI_Session_finalize(&session);
}

/// Runs the command in the variable NESTED. With `uses_old_environment`, as Python's subprocess module may.
void run_nested(int uses_old_environment) {
    if (uses_old_environment)
        unsetenv("PMIX_COHORT_RANK_PROCESS");
    if (const char* command = std::getenv("NESTED"); !command || std::system(command) != 0)
        std::exit(EXIT_FAILURE);
}

void buffer_output(int) {
    static std::array<char, 4096> buffer;
    std::setvbuf(stdout, buffer.data(), _IOFBF, buffer.size());
}

/// Leaves a word in the buffers of C's output, C++'s output and a file.
void write_without_flushing(int) {
    std::ios::sync_with_stdio(false);
    std::printf("stdio ");
    std::cout << "iostream ";
    static std::FILE* const file = std::fopen("file", "w");
    std::fputs("file", file);
}

/// Joins the even ranks to the odd ones, and has rank 0 abort that.
void abort_intercommunicator(int code) {
    MPI_Comm half = MPI_COMM_NULL;
    MPI_Comm both = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world_rank() % 2, 0, &half);
    MPI_Intercomm_create(half, 0, MPI_COMM_WORLD, 1 - world_rank() % 2, 0, &both);
    if (world_rank() == 0)
        MPI_Abort(both, code);
}

void abort_in_two_threads(int code) {
    const std::jthread other([code] { MPI_Abort(MPI_COMM_WORLD, code); });
    MPI_Abort(MPI_COMM_WORLD, code);
}

/// Flushing a stream calls back into the program, which aborts again.
void abort_within_abort(int code) {
    cookie_io_functions_t functions{};
    functions.write = [](void*, const char*, std::size_t) -> ssize_t { return MPI_Abort(MPI_COMM_WORLD, 99); };
    std::fputs("x", fopencookie(nullptr, "w", functions));
    MPI_Abort(MPI_COMM_WORLD, code);
}

/// A thread that waits for input, or for room for its output, holds the stream's lock.
void abort_beside_holder(std::FILE* stream, int code) {
    flockfile(stream);
    std::thread([code] { MPI_Abort(MPI_COMM_WORLD, code); }).join();
}

void use_up_memory(int) {
    const rlimit nothing{1, 1};
    setrlimit(RLIMIT_DATA, &nothing);
    static void* newest = nullptr; // Each block leads to the one before.
    for (std::size_t bytes = 4096; bytes > 0; bytes -= sizeof newest)
        while (void* block = std::malloc(bytes))
            *static_cast<void**>(block) = std::exchange(newest, block);
}

void wait_until_other_threads_sleep() {
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
        if (thread.path().filename() == std::to_string(gettid()))
            continue;
        std::string status;
        while (std::getline(std::ifstream(thread.path() / "stat"), status) && status.find(") S ") == std::string::npos)
            std::this_thread::yield();
    }
}

/// Leaves so many descriptors free.
void use_up_files(int spare) {
    wait_until_other_threads_sleep(); // PMIx's thread briefly holds a descriptor as it wakes this one.
    const rlimit few{64, 64};
    setrlimit(RLIMIT_NOFILE, &few);
    while (dup(STDIN_FILENO) >= 0) {
    }
    for (int descriptor = 63; spare-- > 0;)
        close(descriptor--);
}

/// Imitates a program that closes descriptors which are not its own.
void close_shared_memory(int) {
    for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd"))
        if (std::filesystem::read_symlink(descriptor).string().starts_with("/memfd:"))
            close(std::stoi(descriptor.path().filename()));
}

int descend(int depth) {
    return depth < 0 ? 0 : descend(depth + 1) + 1;
}

void crash(int) {
    std::raise(SIGSEGV); // crash
}

/// Installs a stack for signal handlers, as some language runtimes do, with a guard region below it.
void use_signal_stack(int kibibytes) {
    const std::size_t bytes = std::size_t{1024} * kibibytes;
    constexpr std::size_t guard = std::size_t{1} << 20;
    auto* memory = static_cast<char*>(mmap(nullptr, guard + bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    const stack_t stack{.ss_sp = memory + guard, .ss_flags = 0, .ss_size = bytes};
    if (mprotect(stack.ss_sp, bytes, PROT_READ | PROT_WRITE) != 0 || sigaltstack(&stack, nullptr) != 0)
        std::abort();
}

void abort_world(int code) {
    MPI_Abort(MPI_COMM_WORLD, code); // abort
}

/// The service's name is the test's own mark.
void publish(int port) {
    MPI_Publish_name(std::getenv("LAUNCHER_TEST"), MPI_INFO_NULL, std::to_string(port).c_str());
}

void print_published_port(int) {
    std::array<char, MPI_MAX_PORT_NAME> port{};
    MPI_Lookup_name(std::getenv("LAUNCHER_TEST"), MPI_INFO_NULL, port.data());
    std::puts(port.data());
}

/// A child that lives until the input ends.
void fork_reader(int) {
    if (fork() != 0)
        return;
    std::getchar();
    _exit(0);
}

void become_user(int user) {
    if (setuid(user) != 0 || prctl(PR_SET_DUMPABLE, 1) != 0)
        std::abort();
}

/// A word such as "exit=3" names an action and gives its number.
const std::map<std::string, void (*)(int)> actions{
    {"init", [](int) { MPI_Init(nullptr, nullptr); }},
    {"finalize", [](int) { MPI_Finalize(); }},
    {"barrier", [](int) { MPI_Barrier(MPI_COMM_WORLD); }},
    {"session", open_session},
    {"meet", meet},
    {"nested", run_nested},
    {"abort", abort_world},
    {"abort_self", [](int code) { MPI_Abort(MPI_COMM_SELF, code); }},
    {"abort_intercommunicator", abort_intercommunicator},
    {"abort_in_two_threads", abort_in_two_threads},
    {"abort_within_abort", abort_within_abort},
    {"abort_beside_reader", [](int code) { abort_beside_holder(stdin, code); }},
    {"abort_beside_writer", [](int code) { abort_beside_holder(stdout, code); }},
    {"use_up_memory", use_up_memory},
    {"use_up_files", use_up_files},
    {"close_shared_memory", close_shared_memory},
    {"signal_stack", use_signal_stack},
    {"crash", crash},
    {"overflow", [](int) { descend(0); }},
    {"write", write_without_flushing},
    {"send", print_send_error},
    {"receive", receive},
    {"transfer", transfer},
    {"sum", print_sum},
    {"place", print_place},
    {"publish", publish},
    {"look_up", print_published_port},
    {"user", become_user},
    {"undumpable", [](int) { prctl(PR_SET_DUMPABLE, 0); }},
    {"fork_reader", fork_reader},
    {"psets", print_process_sets},
    {"lines", print_lines},
    {"say", [](int) { std::puts("said"); }},
    {"buffer", buffer_output},
    {"nap", [](int milliseconds) { usleep(milliseconds * 1000); }},
    {"flush", [](int) { std::fflush(stdout); }},
    {"ready", [](int) { std::fputs("ready\n", stderr); }},
    {"read", [](int) { std::getchar(); }},
    {"exit", [](int status) { std::exit(status); }},
    {"_exit", [](int status) { _exit(status); }},
    {"raise", [](int signal) { std::raise(signal); }},
    {"ignore", [](int signal) { std::signal(signal, SIG_IGN); }},
    {"hang", hang},
    {"checkpoint", write_checkpoint},
    {"daemon", start_daemon},
};

} // namespace

int main(int argc, char** argv) {
    for (int index = 1; index < argc; ++index) {
        const std::string word = argv[index];
        const std::size_t equals = word.find('=');
        actions.at(word.substr(0, equals))(equals == std::string::npos ? 0 : std::stoi(word.substr(equals + 1)));
    }
}
