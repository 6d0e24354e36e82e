#include "runtime/lifeline.hpp"

#include "runtime/job.hpp"
#include "runtime/pmix.hpp"

#include <atomic>
#include <cstdlib>
#include <utility>

#include <sys/prctl.h>

namespace cohort {
namespace {

std::atomic<bool> ends_with_launcher = false; ///< Read by PMIx's thread. Orders nothing else.

/// The server announces with the same event that it has lost a rank, and repeats that to each later program, such as
/// a debugger's next run.
void handle_loss(std::size_t, pmix_status_t, const pmix_proc_t* source, pmix_info_t*, std::size_t, pmix_info_t*,
                 std::size_t, pmix_event_notification_cbfunc_fn_t done, void* context) {
    if (ends_with_launcher && !(source && Job::get().name == source->nspace))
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

void set_ends_with_launcher(bool ends) {
    ends_with_launcher = ends;
    if (static bool is_watching = false; Job::get().has_launcher && !std::exchange(is_watching, true))
        watch_launcher();
}

} // namespace cohort
