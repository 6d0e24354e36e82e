#include "base/error.hpp"

#include "base/resources.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace cohort {

void throw_error(int error_class, std::string message) {
    throw Error(error_class, std::move(message));
}

void fail_system(std::string_view action) {
    const int reason = errno;
    fail(reason == ENOMEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER, "cannot {}: {}{}", action,
         std::generic_category().message(reason), relevant_limits(reason));
}

void print_warning(std::string_view message) {
    std::fputs(fmt::format("cohort: {}\n", message).c_str(), stderr);
}

} // namespace cohort
