/// Loading Cohort's own library, and refusing what this one cannot serve.
#pragma once

#include <string>

namespace cohort::foreign {

/// Both end the process if they fail.
void* open_core();
void* find_in_core(void* library, const char* name);

/// Raises an error with this message on MPI_COMM_SELF, and returns the standard's code for it.
int raise(int error_class, const std::string& message);
/// Returns the other ABI's code.
int refuse_extension(const char* name);
/// Ends the job, for a part of the other MPI that has no way to return an error.
[[noreturn]] void refuse_binding(const char* what);

} // namespace cohort::foreign
