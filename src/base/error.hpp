/// The one exception of the library. Cold code throws it, and the entry point hands it to an error handler.
///
/// A message says what was wrong and what would be right, in lower case and without the call's name or a full stop.
#pragma once

#include "base/object.hpp"

#include <fmt/core.h>
#include <mpi-ext.h>

#include <exception>
#include <string>
#include <string_view>

namespace cohort {

struct Error : std::exception {
    Error(int mpi_class, std::string text) : error_class(mpi_class), message(std::move(text)) {}
    const char* what() const noexcept override { return message.c_str(); }

    /// Whether it is the news of a failed process or of a revoked communicator, from which a program may recover.
    bool is_fault() const { return error_class >= MPIX_ERR_PROC_FAILED && error_class <= MPIX_ERR_REVOKED; }

    int error_class; ///< One of MPI_ERR_*, or a code that the program's own callback returned.
    std::string message;
    Ref<Object> raised_on; ///< The object whose handler gets the error, if not an argument of the call.
    /// What a callback of the program threw. The entry point throws that again, in place of calling a handler.
    std::exception_ptr thrown;
    /// With MPI_ERR_IN_STATUS: the code of the request that has failed, which the standard gives to a user's handler.
    int request_code = MPI_SUCCESS;
};

[[noreturn]] void throw_error(int error_class, std::string message);
void print_warning(std::string_view message);

/// Throws an Error. The arguments are copies, so that a hot caller need not keep them in memory.
template <typename... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void
fail(int error_class, fmt::format_string<Arguments&...> format,
     Arguments... arguments) { // NOLINT(performance-unnecessary-value-param)
    throw_error(error_class, fmt::format(format, arguments...));
}

/// Throws an Error for the system call that has just set errno: "cannot <action>: <reason>".
[[noreturn]] void fail_system(std::string_view action);

/// Runs `attempt`, and returns false if that throws a fault. Any other error passes.
template <typename Attempt>
bool runs_without_fault(const Attempt& attempt) {
    try {
        attempt();
        return true;
    } catch (const Error& error) {
        if (!error.is_fault())
            throw;
        return false;
    }
}

/// Prints one intact line on standard error.
template <typename... Arguments>
[[gnu::cold]] void warn(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    print_warning(fmt::format(format, arguments...));
}

} // namespace cohort
