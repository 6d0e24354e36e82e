/// Running out of what the system rations: memory, descriptors and processes. Each error names the limit to raise.
#pragma once

#include <string>
#include <string_view>

#include <pthread.h>

namespace cohort {

/// For an errno that one of this process's limits can cause, those limits, as in " (ulimit -n is 64)". Otherwise empty.
std::string limits_behind(int error_number);

/// Throws an Error for a thread or a process that could not be started.
[[noreturn]] void fail_to_start(std::string_view what);

/// The thread takes no signals, which are for the program's own.
pthread_t start_thread(std::string_view what, void* (*body)(void*));

/// Whether so many more can be opened. If not, errno says why.
bool has_descriptors(int count);

// A trial before starting a library that, for lack of these, would crash, exit or blame something else.
void require_descriptors(std::string_view action, int count);
void require_thread(std::string_view what);

} // namespace cohort
