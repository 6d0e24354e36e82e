#include "p2p/request.hpp"

#include "p2p/progress.hpp"

namespace cohort {
namespace {

int awaited_abandoned = 0;

void finish_abandoned(void* argument) {
    auto& request = *static_cast<Request*>(argument);
    awaited_abandoned -= request.is_awaited() ? 1 : 0;
    request.dispose();
    request.completion.throw_if_failed(); // No call can return it any more, so the standard makes it fatal.
    request.release();
}

} // namespace

void Request::abandon() {
    retain();
    awaited_abandoned += is_awaited() ? 1 : 0;
    completion.then(finish_abandoned, this);
}

void Request::wait_for_abandoned() {
    wait_until([] { return awaited_abandoned == 0; });
}

} // namespace cohort
