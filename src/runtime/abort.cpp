#include "runtime/abort.hpp"

#include "base/error.hpp"
#include "base/error_class.hpp"
#include "runtime/job.hpp"
#include "runtime/pmix.hpp"

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace cohort {
namespace {

/// Joins the job if this process has not yet, since only the launcher can end the others.
const Job* job_to_abort() {
    try {
        return &Job::get();
    } catch (const std::exception&) {
        return nullptr;
    }
}

} // namespace

void abort_job(int code, std::string_view message, std::span<const ProcessId> processes) {
    const int status = (code & 0xff) != 0 ? code & 0xff : 1;
    std::fflush(nullptr);
    const Job* job = job_to_abort();
    if (!job || !job->has_launcher) {
        warn("{}", message);
        std::_Exit(status);
    }
    if (!job->under_mpirun)
        warn("rank {}: {}", number(job->self), message);

    std::vector<pmix_proc_t> names;
    for (const ProcessId process : processes)
        names.push_back(pmix::name_of(job->name, number(process)));
    const std::string text(message);
    if (names.empty() || PMIx_Abort(status, text.c_str(), names.data(), names.size()) != PMIX_SUCCESS)
        PMIx_Abort(status, text.c_str(), nullptr, 0);
    std::_Exit(status);
}

void abort_job_over_exception() {
    try {
        throw;
    } catch (const Error& error) {
        abort_job(error.error_class, fmt::format("{} ({})", error.message, find_error_class(error.error_class)->name));
    } catch (const std::bad_alloc&) {
        abort_job(MPI_ERR_NO_MEM, "out of memory (MPI_ERR_NO_MEM)");
    }
}

} // namespace cohort
