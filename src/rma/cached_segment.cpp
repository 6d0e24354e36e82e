#include "rma/cached_segment.hpp"

#include "registry/tunables.hpp"

#include <utility>

namespace cohort::rma {
namespace {

CachedSegment& kept() {
    static CachedSegment& cached = *new CachedSegment; // Never destroyed, since exit handlers may still call MPI.
    return cached;
}

} // namespace

void CachedSegment::keep(ipc::Segment memory, int sharers, bool leads) {
    const ipc::Segment::Address address = memory.address();
    // A small one matters neither while it lies idle, nor for the NUMA nodes on which its pages have landed.
    if (static_cast<Count>(address.bytes) <= tunables.rma_cached_segment)
        kept() = {{address.pid, sharers, address.inode}, std::move(memory), leads};
}

CachedSegment CachedSegment::take() {
    return std::exchange(kept(), {});
}

} // namespace cohort::rma
