/// Ending the job.
///
/// This works without the library's lock, without memory, from two threads at once and from within itself.
#pragma once

#include "base/error.hpp"
#include "base/types.hpp"

#include <span>
#include <string_view>

namespace cohort {

/// Flushes the program's output, gets `message` printed, and asks the launcher to end `processes`: all if that is
/// empty. The job's status is `code`, or 1 where that would read as success.
[[noreturn]] void abort_job(int code, std::string_view message, std::span<const ProcessName> processes = {});

/// The same for this process alone if the job tolerates faults, and otherwise for all.
[[noreturn]] void fail_this_process(int code, std::string_view message);

/// The same for the whole job, with the error's class as the status.
[[noreturn]] void abort_job(const Error& error);

/// Ends the job over the exception in flight, which arose where no call could return it.
[[noreturn]] void abort_job_over_exception();

} // namespace cohort
