#include "runtime/abort.hpp"

#include "base/error.hpp"
#include "base/error_class.hpp"
#include "runtime/debugging.hpp"
#include "runtime/fortran_output.hpp"
#include "runtime/launcher.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <iostream>

#include <unistd.h>

namespace cohort {
namespace {

using Line = std::array<char, 1024>;

/// The first thread to abort. Only that one writes the fields below.
std::atomic<pid_t> aborting_thread = 0;
Line reason{};
int exit_status = 1;
volatile std::sig_atomic_t reason_is_printed = 0;

void print_reason() {
    if (!reason_is_printed)
        print_fatal_message(reason.data());
    reason_is_printed = 1;
}

/// The last resort. A launcher ends the job too when a process exits without finalizing.
[[noreturn]] void exit_now(int /*signal*/ = 0) {
    print_reason();
    std::_Exit(exit_status);
}

/// A launcher may never answer, and a signal handler may have interrupted the holder of a lock that PMIx needs.
void exit_after_timeout(unsigned timeout_in_seconds = 10) {
    std::signal(SIGALRM, exit_now);
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGALRM);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
    alarm(timeout_in_seconds);
}

/// Another thread may never unlock the stream.
bool lock_within_a_second(std::FILE* file) {
    for (int milliseconds = 0; milliseconds < 1000; ++milliseconds) {
        if (ftrylockfile(file) == 0)
            return true;
        usleep(1000);
    }
    return false;
}

/// Has no time limit once the stream is locked, so that a slow reader loses no output.
void flush_standard_stream(std::FILE* file, std::ostream& stream) {
    if (!lock_within_a_second(file))
        return;
    if (std::streambuf* buffer = stream.rdbuf()) // Separate from stdio's after sync_with_stdio(false).
        buffer->pubsync();
    std::fflush(file);
    funlockfile(file);
}

void flush_output() {
    flush_standard_stream(stdout, std::cout);
    flush_standard_stream(stderr, std::clog);
    exit_after_timeout();
    flush_fortran_units();
    // This flushes the other files as exit does. fflush(nullptr) would wait for a thread that waits for input.
    fcloseall();
    alarm(0);
}

/// PMIx crashes when it finds no memory.
bool has_memory_to_spare() {
    void* volatile spare = std::malloc(std::size_t{100} * 1024);
    const bool found = spare != nullptr;
    std::free(spare);
    return found;
}

void abort_through_launcher(std::span<const ProcessName> processes) try {
    // Joins if this process has not yet, since only the launcher can end the others.
    Launcher::get().abort({exit_status, reason.data(), processes, reason_is_printed});
} catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the caller exits anyway.
}

} // namespace

void abort_job(int code, std::string_view message, std::span<const ProcessName> processes) {
    if (pid_t first = 0; !aborting_thread.compare_exchange_strong(first, gettid())) {
        if (first == gettid())
            exit_now();
        for (;;)
            pause();
    }
    exit_status = (code & 0xff) != 0 ? code & 0xff : 1;
    message.copy(reason.data(), reason.size() - 1);
    std::signal(SIGPIPE, SIG_IGN); // A reader that has gone must not change the status.
    flush_output();
    cohort_on_abort(reason.data());
    run_debug_actions(reason.data());
    exit_after_timeout(1); // A crash inside malloc leaves its lock taken.
    if (has_memory_to_spare()) {
        exit_after_timeout();
        abort_through_launcher(processes);
    }
    exit_now();
}

void fail_this_process(int code, std::string_view message) {
    const ProcessName self = Launcher::get().job.self();
    abort_job(code, message, std::span(&self, settings().fault_tolerance ? 1 : 0));
}

void abort_job(const Error& error) {
    const ErrorClass* known = find_error_class(error.error_class); // A callback may have returned any number.
    const int error_class = known ? error.error_class : MPI_ERR_OTHER;
    Line line{};
    fmt::format_to_n(line.data(), line.size() - 1, "{} ({})", error.message, find_error_class(error_class)->name);
    abort_job(error_class, line.data());
}

void abort_job_over_exception() {
    try {
        throw;
    } catch (const Error& error) {
        abort_job(error);
    } catch (const std::exception&) { // All that the standard library throws here is for lack of memory.
        abort_job(MPI_ERR_NO_MEM, "out of memory (MPI_ERR_NO_MEM)");
    }
}

} // namespace cohort
