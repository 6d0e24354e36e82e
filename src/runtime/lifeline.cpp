#include "runtime/lifeline.hpp"

#include "runtime/pmix.hpp"

#include <sys/prctl.h>

namespace cohort {
namespace {

void (*on_loss)() = nullptr;

void handle_loss(std::size_t, pmix_status_t, const pmix_proc_t*, pmix_info_t*, std::size_t, pmix_info_t*, std::size_t,
                 pmix_event_notification_cbfunc_fn_t done, void* context) {
    on_loss();
    if (done)
        done(PMIX_EVENT_ACTION_COMPLETE, nullptr, 0, nullptr, nullptr, context);
}

} // namespace

void when_launcher_is_lost(void (*act)()) {
    if (int signal = 0; prctl(PR_GET_PDEATHSIG, &signal) == 0 && signal != 0)
        return;
    on_loss = act;
    static pmix_status_t event = PMIX_ERR_LOST_CONNECTION;
    // The program can do without, so a failure is no error.
    PMIx_Register_event_handler(&event, 1, nullptr, 0, handle_loss, nullptr, nullptr);
}

} // namespace cohort
