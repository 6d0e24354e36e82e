#include "runtime/lifeline.hpp"

#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "runtime/exit_check.hpp"

#include <atomic>
#include <cstdlib>

#include <sys/prctl.h>

namespace cohort {
namespace {

const Job* watched_job = nullptr;
std::atomic<bool> ends_with_launcher = false; ///< Read by PMIx's thread. Orders nothing else.

/// The server announces with the same event that it has lost a rank, and repeats that to each later program, such as
/// a debugger's next run.
void handle_loss(std::size_t, pmix_status_t, const pmix_proc_t* source, pmix_info_t*, std::size_t, pmix_info_t*,
                 std::size_t, pmix_event_notification_cbfunc_fn_t done, void* context) {
    if (ends_with_launcher && !(source && watched_job->name == source->nspace))
        std::_Exit(EXIT_FAILURE);
    if (done)
        done(PMIX_EVENT_ACTION_COMPLETE, nullptr, 0, nullptr, nullptr, context);
}

void watch_launcher() {
    if (int signal = 0; prctl(PR_GET_PDEATHSIG, &signal) == 0 && signal != 0)
        return; // It dies with its parent, as those do that mpirun starts itself.
    static pmix_status_t event = PMIX_ERR_LOST_CONNECTION;
    // The program can do without, so a failure is no error.
    PMIx_Register_event_handler(&event, 1, nullptr, 0, handle_loss, nullptr, nullptr);
}

} // namespace

void set_ends_with_launcher(const Job& job, bool ends) {
    ends_with_launcher = ends;
    if (!watched_job) {
        watched_job = &job;
        watch_launcher();
    }
    // mpirun has PRRTE leave an exit without finalizing to the agents, so a rank without one must end the job itself.
    if (!job.under_mpirun && std::getenv(mpirun_keys::contact_variable))
        set_must_finalize(ends);
}

} // namespace cohort
