/// Runs the mpirun that belongs to this library, since that in PATH may be another MPI's.
#pragma once

#include "base/descriptor.hpp"

#include <string>
#include <vector>

#include <sys/types.h>

namespace cohort {

class OwnMpirun {
public:
    /// Throws an Error of `error_class` that says why it cannot be run. `purpose` is as in "starts the children".
    OwnMpirun(std::vector<std::string> arguments, int error_class, std::string_view purpose);

    /// Waits for the process, and drops the lock meanwhile.
    void await_exit() const;

    Descriptor socket; ///< The other end is its standard input.

private:
    pid_t process_ = 0;
};

} // namespace cohort
