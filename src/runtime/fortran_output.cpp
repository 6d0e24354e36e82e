#include "runtime/fortran_output.hpp"

#include "base/clock.hpp"

#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string_view>
#include <thread>
#include <vector>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace cohort {
namespace {

/// A function of the loaded library whose file name starts with `stem`, or null. A plug-in's libraries are not in the
/// global scope, so neither a weak reference nor RTLD_DEFAULT would find it.
template <class Function>
Function* find_function(std::string_view stem, const char* symbol) {
    struct Search {
        std::string_view stem;
        const char* path;
    } search{stem, nullptr};
    const auto visit = [](dl_phdr_info* library, std::size_t /*size*/, void* argument) {
        auto& wanted = *static_cast<Search*>(argument);
        const std::string_view path = library->dlpi_name;
        if (path.substr(path.rfind('/') + 1).starts_with(wanted.stem))
            wanted.path = library->dlpi_name;
        return wanted.path ? 1 : 0;
    };
    dl_iterate_phdr(visit, &search);
    void* library = search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
    return library ? reinterpret_cast<Function*>(dlsym(library, symbol)) : nullptr;
}

/// A call of the runtime. It never returns if it meets a unit that an unfinished I/O statement has locked.
using Step = std::function<void()>;

/// The runtime cannot list its units, but it can tell which is connected to a file, and it buffers only regular ones.
void add_open_files(std::vector<Step>& steps, void (*flush_file)(const char* path, int length)) {
    std::error_code ignored;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", ignored))
        if (entry.is_regular_file(ignored))
            steps.emplace_back([=, path = entry.path().string()] { flush_file(path.data(), int(path.size())); });
}

void add_units(std::vector<Step>& steps, void (*flush_unit)(const int* unit), int lowest, int highest) {
    for (int unit = lowest; unit <= highest; ++unit)
        steps.emplace_back([=] { flush_unit(&unit); });
}

/// Empty in a process without Fortran.
std::vector<Step> steps_of_flush() {
    // A search by file finds only one of the units that share a file, so the usual numbers are tried as well.
    constexpr int usual_units = 1000;
    constexpr int first_new_unit = -10; // NEWUNIT counts downwards, and reuses free numbers first.
    constexpr std::string_view binding = "libmpifort_abi";

    std::vector<Step> steps;
    auto* const flush_all = find_function<void()>(binding, "cohort_flush_all_units");
    auto* const flush_file = find_function<void(const char*, int)>(binding, "cohort_flush_file");
    auto* const flush_unit = find_function<void(const int*)>(binding, "cohort_flush_unit");
    if (flush_all && flush_file && flush_unit) {
        steps.emplace_back(flush_all);
        add_open_files(steps, flush_file);
        add_units(steps, flush_unit, 0, usual_units);
        add_units(steps, flush_unit, first_new_unit - usual_units, first_new_unit);
    } else if (auto* const flush = find_function<void(const int*)>("libgfortran", "_gfortran_flush_i4")) {
        // Only the program's C calls MPI. This is CALL FLUSH, which is not safe for a negative number.
        steps.emplace_back([=] { flush(nullptr); });
        add_units(steps, flush, 0, usual_units);
    }
    return steps;
}

[[noreturn]] void stop_this_thread(int /*signal*/ = 0) {
    for (;;)
        pause();
}

/// While this lives, a thread that crashes or calls exit just stops, so the job keeps its message and its status.
class FailureGuard {
public:
    FailureGuard() {
        struct sigaction stop{};
        stop.sa_handler = stop_this_thread;
        for (std::size_t index = 0; index < crashes.size(); ++index)
            sigaction(crashes[index], &stop, &previous_[index]);
        active_ = true;
        std::atexit([] { // The runtime calls exit over errors of its own, such as a lack of memory.
            if (active_)
                stop_this_thread();
        });
    }
    FailureGuard(const FailureGuard&) = delete;
    FailureGuard& operator=(const FailureGuard&) = delete;
    ~FailureGuard() {
        active_ = false;
        for (std::size_t index = 0; index < crashes.size(); ++index)
            sigaction(crashes[index], &previous_[index], nullptr);
    }

    /// A thread that a crash handler starts has that signal blocked, and a blocked fault kills the process.
    static void cover_this_thread() {
        sigset_t blocked;
        sigfillset(&blocked);
        for (const int crash : crashes)
            sigdelset(&blocked, crash);
        pthread_sigmask(SIG_SETMASK, &blocked, nullptr);
    }

private:
    static constexpr std::array crashes{SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL};
    static inline std::atomic<bool> active_ = false;
    std::array<struct sigaction, crashes.size()> previous_{};
};

/// Whenever the steps stop advancing, a new thread takes over the remaining ones.
void run_with_time_limit(std::vector<Step> steps) {
    constexpr Nanoseconds time_limit = second; // A rank's failure must end the job within two seconds.
    constexpr useconds_t stall_in_microseconds = 5000;
    struct Work {
        std::vector<Step> steps;
        std::atomic<std::size_t> started = 0;
        std::atomic<std::size_t> finished = 0;
    };
    const auto work = std::make_shared<Work>(); // A thread that is stuck outlives this call.
    work->steps = std::move(steps);
    const std::size_t total = work->steps.size();
    const auto take_steps = [work, total] {
        FailureGuard::cover_this_thread();
        for (std::size_t index = 0; (index = work->started++) < total; ++work->finished)
            work->steps[index]();
    };

    const FailureGuard guard;
    const Nanoseconds deadline = now() + time_limit;
    for (std::size_t seen = 0; work->finished < total && now() < deadline; usleep(stall_in_microseconds)) {
        const std::size_t started = work->started;
        if (started == seen && started < total)
            std::thread(take_steps).detach();
        seen = started;
    }
    work->started = total; // No step may start without the guard.
}

} // namespace

void flush_fortran_units() try {
    if (std::vector<Step> steps = steps_of_flush(); !steps.empty())
        run_with_time_limit(std::move(steps));
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch): without memory or threads, the job must still end.
}

} // namespace cohort
