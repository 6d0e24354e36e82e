#include "diagnostics/program_threads.hpp"

#include "base/threads.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <optional>

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort {
namespace {

namespace fs = std::filesystem;

bool is_library_thread(const fs::path& thread) {
    std::string name;
    std::getline(std::ifstream(thread / "comm"), name);
    return name == library_thread_name;
}

/// Mutexes, condition variables, semaphores and OpenMP's barriers all wait on a private futex.
bool waits_for_another_thread(const fs::path& thread) {
    long call = 0;
    std::uint64_t address = 0;
    std::uint64_t operation = 0;
    std::uint64_t value = 0;
    std::uint64_t timeout = 0;
    if (!(std::ifstream(thread / "syscall") >> call >> std::hex >> address >> operation >> value >> timeout))
        return false;
    const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
    return call == SYS_futex && (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
           (operation & FUTEX_PRIVATE_FLAG) != 0 && timeout == 0;
}

std::string context_switches(const fs::path& thread) {
    std::string counts;
    std::ifstream status(thread / "status");
    for (std::string line; std::getline(status, line);)
        if (line.find("ctxt_switches") != std::string::npos)
            counts += line;
    return counts;
}

/// The context switches of each of the program's other threads, or nothing unless all of them are idle.
std::optional<std::map<fs::path, std::string>> idle_threads() try {
    std::map<fs::path, std::string> threads;
    const fs::path self = fs::read_symlink("/proc/thread-self").filename();
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
        if (thread.filename() == self || is_library_thread(thread))
            continue;
        if (!waits_for_another_thread(thread))
            return std::nullopt;
        threads[thread] = context_switches(thread);
    }
    return threads;
} catch (const fs::filesystem_error&) {
    return std::nullopt;
}

/// A signal handler may post a semaphore.
bool handles_signals_from_outside() {
    // Language runtimes and profilers catch these, but not in order to wake a thread.
    constexpr std::array for_diagnosis{SIGABRT, SIGBUS, SIGFPE,  SIGILL,    SIGPIPE, SIGPROF, SIGQUIT,
                                       SIGSEGV, SIGSYS, SIGTRAP, SIGVTALRM, SIGXCPU, SIGXFSZ};
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction action{};
        if (std::ranges::count(for_diagnosis, signal) == 0 && sigaction(signal, nullptr, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

} // namespace

bool other_threads_may_act() {
    const auto threads = idle_threads();
    // They are looked at one by one, so only a second look shows that none has woken another meanwhile.
    return !threads || (!threads->empty() && (handles_signals_from_outside() || idle_threads() != threads));
}

} // namespace cohort
