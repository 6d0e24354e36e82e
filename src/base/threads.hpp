/// The threads that Cohort and its dependencies start inside the program's process.
///
/// They take no signal that is meant for the program, and they share a name, which tells them from its own threads.
#pragma once

#include <array>
#include <csignal>
#include <string_view>

#include <pthread.h>

namespace cohort {

inline constexpr std::string_view library_thread_name = "cohort-library";

/// Makes library threads of all that the calling thread starts within a scope, since a thread inherits its creator's
/// name and signal mask. Signals that arrive meanwhile stay pending.
class StartingLibraryThreads {
public:
    StartingLibraryThreads();
    ~StartingLibraryThreads();
    StartingLibraryThreads(const StartingLibraryThreads&) = delete;
    StartingLibraryThreads& operator=(const StartingLibraryThreads&) = delete;

private:
    sigset_t own_mask_{};
    std::array<char, 16> own_name_{};
};

/// Starts a library thread, or throws an Error that names `what`.
pthread_t start_thread(std::string_view what, void* (*body)(void*), void* argument = nullptr);

/// For a thread that has been told to stop as the process exits. Leak checkers report one that outlives the program,
/// but one that is held up must not hold up the exit.
void join_within_a_second(pthread_t thread);

/// Throws unless a thread can be started. Call it before starting a library that would crash or report a misleading
/// error without one.
void require_thread(std::string_view what);

} // namespace cohort
