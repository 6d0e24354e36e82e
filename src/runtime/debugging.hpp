/// Debugging aids for a process that aborts or crashes: COHORT_BACKTRACE and COHORT_ABORT_DELAY.
#pragma once

#include <string_view>

/// Every abort passes through here with its message, so that a debugger has one place to break.
extern "C" void cohort_on_abort(const char* message);

namespace cohort {

/// Prints "cohort: rank N: <text>" as one intact line. Allocates nothing, and is safe in a signal handler.
void print_fatal_message(std::string_view text);

/// Prints the calling thread's stack and waits for a debugger, as far as the settings ask for either.
void run_debug_actions(std::string_view reason);

/// Installs handlers that do the same on a crash, if the settings ask for either. The program's own signal handlers are
/// left in place.
void watch_fatal_signals();

} // namespace cohort
