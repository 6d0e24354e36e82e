#include "api/observed_call.hpp"

#include "analysis/analysis.hpp"
#include "analysis/profiler.hpp"
#include "base/lock.hpp"
#include "runtime/abort.hpp"

namespace cohort::api {

ObservedCall::ObservedCall(analysis::CallSites& sites, const char* function, CallArguments arguments, CallRole role)
    : arguments_(arguments), role_(role) {
    const Locked locked;
    try {
        using enum CallRole;
        analysis::CurrentCall& current = analysis::current_call;
        outer_call_ = std::exchange(
            current, {.sends = role == send || role == ready_send || role == send_and_receive || role == start,
                      .sends_in_ready_mode = role == ready_send,
                      .receives = role == receive || role == send_and_receive || role == start,
                      .is_probe = role == probe,
                      .completes = role == completion,
                      .accesses_file = role == file,
                      .site = &sites.identify(function, __builtin_frame_address(0))});
        if (analysis::profiler)
            analysis::profiler->begin_call(current, this);
        is_checked_ = analysis::message_check != nullptr;
        if (is_checked_)
            check_arguments();
    } catch (const std::exception&) { // For want of memory, or of a peer.
        abort_job_over_exception();
    }
    enters_again_ = true;
}

ObservedCall::~ObservedCall() {
    if (is_checked_) // An exception is on its way from a handler.
        check_result(MPI_ERR_OTHER, {});
    analysis::current_call = outer_call_;
    const Locked locked;
    try {
        if (analysis::profiler)
            analysis::profiler->end_call(this);
    } catch (const std::exception&) {
        abort_job_over_exception();
    }
}

} // namespace cohort::api
