/// The main function and the error reporting that all commands share.
#pragma once

#include "base/error.hpp"

#include <span>
#include <string>

namespace cohort::tools {

/// A shell's exit status: 2 for MPI_ERR_ARG, 126 for MPI_ERR_ACCESS, 127 for MPI_ERR_NO_SUCH_FILE, otherwise 1.
int status_of(const Error& error);

/// Calls `body` with the command line, name first. An exception becomes one line on standard error, and that status.
int run_command(int (*body)(std::span<const std::string> words), int argc, char** argv);

/// Replaces this process with `command`, which is looked up in PATH. No shell is involved.
[[noreturn]] void exec_command(std::span<const std::string> command);

/// Throws the Error for a program that exec refused with this errno.
[[noreturn]] void fail_to_run(const std::string& program, int reason);

} // namespace cohort::tools
