#include "progress/absent_peers.hpp"

#include "progress/operation.hpp"
#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort {
namespace {

Nanoseconds next_look = 0;

} // namespace

Nanoseconds patience_with_peers() {
    // Where ranks take turns on the processors, one that has not polled for a while is probably waiting for its turn.
    return microsecond * (wait_environment.is_oversubscribed ? tunables.progress_late_microseconds
                                                             : tunables.progress_patience_microseconds);
}

bool wake_absent_peers() {
    return !Operation::tracked().empty() && (now() < next_look || wake_absent_peers_now());
}

bool wake_absent_peers_now() {
    const Nanoseconds time = now();
    bool waits_for_any = false;
    for (Operation& operation : Operation::tracked())
        waits_for_any |= operation.wake_peer_if_away(time);
    const Nanoseconds cost = now() - time;
    next_look = time + std::max(patience_with_peers() / 4, std::min(8 * cost, 10 * millisecond));
    return waits_for_any;
}

} // namespace cohort
