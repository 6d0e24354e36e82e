/// An MPI program that meets other jobs as its arguments say, in order. In "spawn=2 [ init hang ]", the words in
/// brackets are the children's. Most actions are on the intercommunicator that it has got last.
#include "dynamic/ordinary_peers.hpp"

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>
#include <string>
#include <utility>

#include <unistd.h>

namespace {

namespace fs = std::filesystem;
using Value = const std::string&;

std::span<char*> rest;
MPI_Comm other = MPI_COMM_NULL;
bool is_high = false; ///< In a merge.
MPI_Info info = MPI_INFO_NULL;
std::string command = fs::read_symlink("/proc/self/exe");
std::array<char, MPI_MAX_PORT_NAME> port{};

bool is_root() {
    return peers::Members(MPI_COMM_WORLD).rank == 0;
}

void print_error(int code) {
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    if (code != MPI_SUCCESS && is_root())
        std::puts(text.data());
}

std::vector<char*> take_bracketed() {
    std::vector<char*> words;
    for (int depth = 0; words.empty() || depth > 0; rest = rest.subspan(1)) {
        const std::string_view word = words.emplace_back(rest.front());
        depth += word == "[" ? 1 : word == "]" ? -1 : 0;
    }
    words.back() = nullptr;
    return {words.begin() + 1, words.end()};
}

void spawn(int count, std::vector<char*>& arguments) {
    print_error(
        MPI_Comm_spawn(command.c_str(), arguments.data(), count, info, 0, MPI_COMM_WORLD, &other, MPI_ERRCODES_IGNORE));
    is_high = false;
}

void initialize(Value) {
    MPI_Init(nullptr, nullptr);
    MPI_Comm_get_parent(&other);
    is_high = true;
}

void set_hint(Value pair) {
    if (info == MPI_INFO_NULL)
        MPI_Info_create(&info);
    MPI_Info_set(info, pair.substr(0, pair.find(':')).c_str(), pair.substr(pair.find(':') + 1).c_str());
}

void await_file(Value name) {
    while (!fs::exists(name))
        usleep(5000);
}

void open_port(Value file) {
    if (!is_root())
        return;
    MPI_Open_port(MPI_INFO_NULL, port.data());
    std::ofstream(file + ".part") << port.data() << '\n';
    fs::rename(file + ".part", file);
}

void accept(Value) {
    print_error(MPI_Comm_accept(port.data(), info, 0, MPI_COMM_WORLD, &other));
    is_high = false;
}

void connect(Value file) {
    await_file(file);
    std::string name;
    std::getline(std::ifstream(file), name, '\0');
    print_error(MPI_Comm_connect(name.c_str(), info, 0, MPI_COMM_WORLD, &other));
    is_high = true;
}

/// The socket must be as quiet afterwards as it was before.
void join(Value number) {
    const int socket = std::stoi(number);
    MPI_Comm_join(socket, &other);
    char byte = 'j';
    peers::require(write(socket, &byte, 1) == 1 && read(socket, &byte, 1) == 1 && byte == 'j');
}

void check_peers(Value) {
    MPI_Comm merged = MPI_COMM_NULL;
    MPI_Intercomm_merge(other, is_high, &merged);
    const int here = peers::check_all(merged);
    if (const peers::Members all(merged); all.rank == 0)
        std::printf("%d of %d here\n", here, all.size);
    MPI_Comm_free(&merged);
}

void print_host(Value label) {
    std::array<char, MPI_MAX_PROCESSOR_NAME> name{};
    int length = 0;
    MPI_Get_processor_name(name.data(), &length);
    std::printf("%s on %s\n", label.c_str(), name.data());
}

void print_universe(Value) {
    int* size = nullptr;
    int found = 0;
    MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_UNIVERSE_SIZE, static_cast<void*>(&size), &found);
    std::printf("universe %d\n", *size);
}

long long counter(const char* name) {
    int provided = 0;
    int index = 0;
    int count = 0;
    MPI_T_pvar_session session{};
    MPI_T_pvar_handle handle{};
    long long value = -1;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    peers::require(MPI_T_pvar_get_index(name, MPI_T_PVAR_CLASS_LEVEL, &index) == MPI_SUCCESS);
    MPI_T_pvar_session_create(&session);
    MPI_T_pvar_handle_alloc(session, index, nullptr, &handle, &count);
    MPI_T_pvar_read(session, handle, &value);
    MPI_T_finalize();
    return value;
}

/// Waits until the other jobs have been forgotten, and prints what this process then holds.
void print_resources(Value) {
    while (counter("foreign_processes") > 0)
        usleep(5000);
    const auto count_files = [](const fs::path& folder) { return std::distance(fs::directory_iterator(folder), {}); };
    std::ifstream maps("/proc/self/maps");
    int mappings = 0;
    for (std::string line; std::getline(maps, line);)
        mappings += line.find("memfd") != std::string::npos ? 1 : 0;
    std::printf("%td descriptors, %td threads, %d shared mappings\n", count_files("/proc/self/fd"),
                count_files("/proc/self/task"), mappings);
}

/// So many times: spawn two, wait for them, and disconnect.
void repeat_spawn(Value rounds) {
    std::vector<char*> arguments = take_bracketed();
    for (int left = std::stoi(rounds); left > 0; --left) {
        spawn(2, arguments);
        MPI_Barrier(other);
        MPI_Comm_disconnect(&other);
    }
}

volatile std::sig_atomic_t last_signal = 0;

void await_signal(Value) {
    for (const int signal : {SIGTERM, SIGINT, SIGUSR1})
        std::signal(signal, [](int number) { last_signal = number; });
    std::fputs("ready\n", stderr);
    while (last_signal == 0)
        usleep(5000);
    std::printf("signal %d\n", static_cast<int>(last_signal));
}

void hang(Value) {
    for (;;)
        pause();
}

const std::map<std::string, void (*)(Value)> actions{
    {"init", initialize},
    {"finalize", [](Value) { MPI_Finalize(); }},
    {"return", [](Value) { MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN); }},
    {"info", set_hint},
    {"command", [](Value path) { command = path; }},
    {"spawn",
     [](Value count) {
         std::vector<char*> arguments = take_bracketed();
         spawn(std::stoi(count), arguments);
     }},
    {"repeat", repeat_spawn},
    {"open", open_port},
    {"accept", accept},
    {"connect", connect},
    {"join", join},
    {"check", check_peers},
    {"barrier", [](Value) { MPI_Barrier(other); }},
    {"world_barrier", [](Value) { MPI_Barrier(MPI_COMM_WORLD); }},
    {"receive", [](Value) { MPI_Recv(nullptr, 0, MPI_INT, 0, 0, other, MPI_STATUS_IGNORE); }},
    {"send", [](Value) { MPI_Send(nullptr, 0, MPI_INT, 0, 0, other); }},
    {"disconnect", [](Value) { MPI_Comm_disconnect(&other); }},
    {"publish", [](Value name) { is_root() && MPI_Publish_name(name.c_str(), MPI_INFO_NULL, "published"); }},
    {"unpublish", [](Value name) { is_root() && MPI_Unpublish_name(name.c_str(), MPI_INFO_NULL, "published"); }},
    {"look_up",
     [](Value name) {
         std::puts(MPI_Lookup_name(name.c_str(), MPI_INFO_NULL, port.data()) == MPI_SUCCESS ? port.data() : "unknown");
     }},
    {"host", print_host},
    {"universe", print_universe},
    {"resources", print_resources},
    {"say", [](Value text) { std::puts(text.c_str()); }},
    {"complain", [](Value text) { std::fprintf(stderr, "%s\n", text.c_str()); }},
    {"variable", [](Value name) { std::puts(std::getenv(name.c_str()) ? std::getenv(name.c_str()) : "unset"); }},
    {"set", [](Value name) { setenv(name.c_str(), "set", 1); }},
    {"unset", [](Value name) { unsetenv(name.c_str()); }},
    {"cd", [](Value folder) { fs::current_path(folder); }},
    {"pwd", [](Value) { std::puts(fs::current_path().c_str()); }},
    {"touch", [](Value name) { std::ofstream{name}; }},
    {"await", await_file},
    {"signal", await_signal},
    {"nap", [](Value milliseconds) { usleep(std::stoi(milliseconds) * 1000); }},
    {"hang", hang},
    {"exit", [](Value status) { std::exit(std::stoi(status)); }},
    {"abort", [](Value code) { MPI_Abort(MPI_COMM_WORLD, std::stoi(code)); }},
    {"kill", [](Value) { std::raise(SIGKILL); }},
};

} // namespace

int main(int argc, char** argv) {
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    for (rest = std::span(argv + 1, argc - 1); !rest.empty();) {
        const std::string word = std::exchange(rest, rest.subspan(1)).front();
        const std::size_t equals = word.find('=');
        actions.at(word.substr(0, equals))(equals == std::string::npos ? "" : word.substr(equals + 1));
    }
}
