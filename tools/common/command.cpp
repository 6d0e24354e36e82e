#include "common/command.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "common/environment.hpp"

#include <cerrno>
#include <cstdio>
#include <cstring>

#include <unistd.h>

namespace cohort::tools {

int status_of(const Error& error) {
    switch (error.error_class) {
    case MPI_ERR_ARG: return 2;
    case MPI_ERR_ACCESS: return 126;
    case MPI_ERR_NO_SUCH_FILE: return 127;
    default: return 1;
    }
}

int run_command(int (*body)(std::span<const std::string> words), int argc, char** argv) {
    try {
        const int status = body(std::vector<std::string>(argv, argv + argc));
        if (std::fflush(stdout) != 0)
            fail_system("write to standard output");
        return status;
    } catch (const Error& error) {
        warn("{}", error.message);
        return status_of(error);
    } catch (const std::bad_alloc&) {
        warn("out of memory{}", relevant_limits(ENOMEM));
        return 1;
    } catch (const std::exception& error) {
        warn("{}", error.what());
        return 1;
    }
}

void exec_command(std::span<const std::string> command) {
    const std::vector<char*> arguments = c_strings(command);
    execvp(arguments.front(), arguments.data());
    fail_to_run(command.front(), errno);
}

void fail_to_run(const std::string& program, int reason) {
    fail(reason == ENOENT ? MPI_ERR_NO_SUCH_FILE : MPI_ERR_ACCESS, "cannot run {}: {}", in_quotes(program),
         std::strerror(reason));
}

} // namespace cohort::tools
