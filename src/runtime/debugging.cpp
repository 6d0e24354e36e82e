#include "runtime/debugging.hpp"

#include "base/error.hpp"
#include "base/write_all.hpp"
#include "control/symbols.hpp"
#include "registry/settings.hpp"
#include "runtime/launcher.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include <execinfo.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

extern "C" [[gnu::noinline, gnu::used]] void cohort_on_abort(const char* message) {
    asm volatile("" : : "r"(message) : "memory"); // Keeps the call and its argument from being optimised away.
}

namespace cohort {
namespace {

constexpr std::size_t longest_line = 2048; // A pipe takes this much in one piece.

/// The signal that this process is dying of, once there is one. Only the thread that sets it goes on.
std::atomic<int> fatal_signal = 0;

/// Without the frames of this library that lie within the MPI call, or those of the signal's handler.
std::span<const Frame> callers_part(std::span<const Frame> frames) {
    std::size_t own = 0;
    while (own < frames.size() && frames[own].module == frames.front().module)
        ++own;
    // What is left out ends with the MPI function, or is followed by the C library's signal trampoline.
    return frames.subspan(fatal_signal != 0 ? std::min(own + 1, frames.size()) : std::max<std::size_t>(own, 1) - 1);
}

void print_backtrace() try {
    std::array<void*, 64> addresses{};
    const int depth = backtrace(addresses.data(), addresses.size());
    const std::vector<Frame> frames = Symbols().frames(getpid(), std::span(addresses).first(depth));
    std::string text =
        fmt::format("cohort: rank {}: backtrace:\n", Launcher::if_joined() ? Launcher::get().job.rank : 0);
    for (int level = 0; const Frame& frame : callers_part(frames))
        text +=
            fmt::format("cohort:   #{} {} {} {}\n", level++, frame.function.empty() ? "??" : frame.function,
                        frame.location.empty() ? "in" : "at", frame.location.empty() ? frame.module : frame.location);
    write_all(STDERR_FILENO, text);
} catch (const std::exception& problem) {
    print_fatal_message(problem.what());
}

void wait_for_debugger(std::string_view reason, Nanoseconds delay) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); // Many systems otherwise let only an ancestor attach.
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    gethostname(host.data(), host.size() - 1);
    std::array<char, longest_line> line{};
    fmt::format_to_n(line.data(), line.size() - 1, "{}; process {} on host {} waits for a debugger: gdb -p {}", reason,
                     getpid(), host.data(), getpid());
    print_fatal_message(line.data());
    for (timespec left = to_timespec(delay); nanosleep(&left, &left) != 0 || delay == forever;)
        if (delay == forever)
            left = to_timespec(second);
}

void die_of_fatal_signal(int /*signal*/ = 0) {
    std::signal(fatal_signal, SIG_DFL);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, fatal_signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    std::raise(fatal_signal);
}

void on_fatal_signal(int signal) {
    if (int none = 0; !fatal_signal.compare_exchange_strong(none, signal))
        for (;;)
            pause();
    if (settings().backtrace) {
        // Reading debug information needs memory, and the crash may have happened while the allocator was locked.
        constexpr unsigned timeout_in_seconds = 30;
        std::signal(SIGALRM, die_of_fatal_signal);
        alarm(timeout_in_seconds);
        print_backtrace();
        alarm(0);
    }
    if (settings().abort_delay > 0)
        wait_for_debugger(sigdescr_np(signal), settings().abort_delay);
    die_of_fatal_signal();
}

/// Lets the handler run after this thread has overflowed its stack. A larger one serves others' handlers as well.
void provide_signal_stack() {
    constexpr std::size_t bytes = std::size_t{1} << 20; // libdw keeps large tables on the stack.
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags != SS_DISABLE && stack.ss_size >= bytes))
        return;
    // Mapped, because a sanitizer unmaps whatever signal stack a thread has when it ends.
    void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    stack = {.ss_sp = memory, .ss_flags = 0, .ss_size = bytes};
    if (memory != MAP_FAILED)
        sigaltstack(&stack, nullptr);
}

} // namespace

void print_fatal_message(std::string_view text) {
    std::array<char, longest_line> line{};
    const Launcher* launcher = Launcher::if_joined();
    char* end =
        launcher && !launcher->job.is_singleton
            ? fmt::format_to_n(line.data(), line.size() - 1, "cohort: rank {}: {}", launcher->job.rank, text).out
            : fmt::format_to_n(line.data(), line.size() - 1, "cohort: {}", text).out;
    *end++ = '\n';
    write_all(STDERR_FILENO, {line.data(), end});
}

void run_debug_actions(std::string_view reason) try {
    if (settings().backtrace)
        print_backtrace();
    if (settings().abort_delay > 0)
        wait_for_debugger(reason, settings().abort_delay);
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch): a bad setting may be the very reason.
}

void watch_fatal_signals() {
    if (!settings().backtrace && settings().abort_delay == 0)
        return;
    provide_signal_stack();
    struct sigaction ours{};
    ours.sa_handler = on_fatal_signal;
    ours.sa_flags = SA_ONSTACK;
    for (const int signal : {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGSEGV})
        if (struct sigaction theirs{}; sigaction(signal, nullptr, &theirs) == 0 && theirs.sa_handler == SIG_DFL)
            sigaction(signal, &ours, nullptr);
}

} // namespace cohort
