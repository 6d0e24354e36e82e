/// MPI's errors as exceptions. Part of <mpi.hpp>.
#pragma once

#include <mpi-ext.h>

#include <stdexcept>
#include <string>

namespace mpi {

class Error : public std::runtime_error {
public:
    Error(int code, const std::string& message) : std::runtime_error(message), code_(code) {
        MPI_Error_class(code, &class_);
    }

    int code() const noexcept { return code_; }
    /// Such as MPI_ERR_RANK.
    int error_class() const noexcept { return class_; }

    /// Whether it tells of a failed process or of a revoked communicator, from which a program may recover.
    bool is_fault() const noexcept { return class_ >= MPIX_ERR_PROC_FAILED && class_ <= MPIX_ERR_REVOKED; }

private:
    int code_;
    int class_ = MPI_ERR_UNKNOWN;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void fail(int code) {
    char message[MPI_MAX_ERROR_STRING] = "";
    int length = 0;
    MPI_Error_string(code, message, &length);
    throw Error(code, message);
}

} // namespace detail

/// Throws the Error that a C call has returned, if any.
inline void check(int code) {
    if (code != MPI_SUCCESS) [[unlikely]]
        detail::fail(code);
}

} // namespace mpi
