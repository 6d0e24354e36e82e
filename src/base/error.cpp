#include "base/error.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

namespace cohort {

void throw_error(int error_class, fmt::string_view format, fmt::format_args arguments) {
    throw Error(error_class, fmt::vformat(format, arguments));
}

void fail_system(std::string_view action) {
    const int reason = errno;
    fail(reason == ENOMEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER, "cannot {}: {}", action,
         std::generic_category().message(reason));
}

void print_warning(fmt::string_view format, fmt::format_args arguments) {
    std::fputs(fmt::format("cohort: {}\n", fmt::vformat(format, arguments)).c_str(), stderr);
}

} // namespace cohort
