#include "comm/tracing.hpp"

#include "registry/events.hpp"

namespace cohort {
namespace {

/// Raises the end after an error too.
struct CollectiveScope {
    explicit CollectiveScope(const EventElements& described) : elements(described) {
        raise_event(EventKind::collective_begin, elements);
    }
    ~CollectiveScope() { raise_event(EventKind::collective_end, elements); }

    const EventElements elements;
};

} // namespace

Task trace_collective(Task algorithm, std::uintptr_t communicator, CollectiveKind kind, CallMode mode) {
    const CollectiveScope scope({static_cast<Count>(communicator), static_cast<Count>(kind),
                                 mode == CallMode::blocking ? 0 : 1, ++counters.collectives});
    co_await algorithm;
}

} // namespace cohort
