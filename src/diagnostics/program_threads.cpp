#include "diagnostics/program_threads.hpp"

#include "base/threads.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <filesystem>
#include <fstream>

#include <dlfcn.h>
#include <linux/futex.h>
#include <sys/syscall.h>

namespace cohort {
namespace {

namespace fs = std::filesystem;

bool is_library_thread(const fs::path& thread) {
    std::string name;
    std::getline(std::ifstream(thread / "comm"), name);
    return name == library_thread_name;
}

enum class Blockage : std::uint8_t {
    none,         ///< Or one that time or another process may end.
    private_wait, ///< Mutexes, condition variables, semaphores and OpenMP's barriers all wait on a private futex.
    join,         ///< Of a thread that waits in MPI. No signal handler can end that.
};

Blockage blockage_of(const fs::path& thread, std::span<const ThreadIdentity> waiting) {
    long call = 0;
    std::uint64_t address = 0;
    std::uint64_t operation = 0;
    std::uint64_t value = 0;
    std::uint64_t timeout = 0;
    if (!(std::ifstream(thread / "syscall") >> call >> std::hex >> address >> operation >> value >> timeout))
        return Blockage::none;
    const int command = static_cast<int>(operation) & FUTEX_CMD_MASK;
    if (call != SYS_futex || (command != FUTEX_WAIT && command != FUTEX_WAIT_BITSET) || timeout != 0)
        return Blockage::none;
    if ((operation & FUTEX_PRIVATE_FLAG) != 0)
        return Blockage::private_wait;
    // pthread_join waits for the kernel to clear the thread's id, in the descriptor to which its handle points.
    constexpr std::uint64_t descriptor_bytes = 1024;
    const auto is_joined = [&](const ThreadIdentity& other) {
        return address - std::bit_cast<std::uintptr_t>(other.handle) < descriptor_bytes &&
               static_cast<pid_t>(value) == other.id;
    };
    return std::ranges::any_of(waiting, is_joined) ? Blockage::join : Blockage::none;
}

std::string context_switches(const fs::path& thread) {
    std::string counts;
    std::ifstream status(thread / "status");
    for (std::string line; std::getline(status, line);)
        if (line.find("ctxt_switches") != std::string::npos)
            counts += line;
    return counts;
}

/// Python's handlers only set a flag, on which the main thread acts when it next runs Python code.
bool is_part_of_python(void (*handler)(int)) {
    Dl_info place{};
    if (dladdr(reinterpret_cast<void*>(handler), &place) == 0 || !place.dli_fname)
        return false;
    const std::string file = fs::path(place.dli_fname).filename();
    return file == "python" || file.starts_with("python3") || file.starts_with("libpython3");
}

/// A signal handler may post a semaphore.
bool signal_may_wake_a_thread(bool main_thread_is_wakeable) {
    // Language runtimes and profilers catch these, but not in order to wake a thread.
    constexpr std::array for_diagnosis{SIGABRT, SIGBUS, SIGFPE,  SIGILL,    SIGPIPE, SIGPROF, SIGQUIT,
                                       SIGSEGV, SIGSYS, SIGTRAP, SIGVTALRM, SIGXCPU, SIGXFSZ};
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction action{};
        if (std::ranges::count(for_diagnosis, signal) == 0 && sigaction(signal, nullptr, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN &&
            (main_thread_is_wakeable || !is_part_of_python(action.sa_handler)))
            return true;
    }
    return false;
}

} // namespace

std::optional<IdleThreads> find_idle_threads(std::span<const ThreadIdentity> waiting) try {
    // /proc may belong to another namespace of process ids, in which case only this thread can be told from the rest.
    const pid_t self = std::stoi(fs::read_symlink("/proc/thread-self").filename());
    const pid_t main_thread = std::stoi(fs::read_symlink("/proc/self"));
    if (self != gettid() && waiting.size() > 1)
        return std::nullopt;

    IdleThreads threads;
    bool any_is_wakeable = false;
    bool main_is_wakeable = false;
    for (const fs::path& thread : fs::directory_iterator("/proc/self/task")) {
        const pid_t id = std::stoi(thread.filename());
        const bool waits =
            id == self || (self == gettid() && std::ranges::count(waiting, id, &ThreadIdentity::id) != 0);
        if (waits || is_library_thread(thread))
            continue;
        const Blockage blockage = blockage_of(thread, waiting);
        if (blockage == Blockage::none)
            return std::nullopt;
        any_is_wakeable |= blockage == Blockage::private_wait;
        main_is_wakeable |= blockage == Blockage::private_wait && id == main_thread;
        threads[id] = context_switches(thread);
    }
    if (any_is_wakeable && signal_may_wake_a_thread(main_is_wakeable))
        return std::nullopt;
    return threads;
} catch (const fs::filesystem_error&) {
    return std::nullopt;
}

} // namespace cohort
