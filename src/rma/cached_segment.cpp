#include "rma/cached_segment.hpp"

#include <utility>

namespace cohort::rma {
namespace {

/// Too little to matter while it lies idle, or for where its pages have landed.
constexpr std::size_t most_bytes = std::size_t{128} * 1024;

CachedSegment& kept() {
    static CachedSegment& cached = *new CachedSegment; // Never destroyed, since exit handlers may still call MPI.
    return cached;
}

} // namespace

void CachedSegment::keep(ipc::Segment memory, int sharers) {
    const ipc::Segment::Address address = memory.address();
    if (address.bytes <= most_bytes)
        kept() = {{address.pid, sharers, address.inode}, std::move(memory)};
}

CachedSegment CachedSegment::take() {
    return std::exchange(kept(), {});
}

} // namespace cohort::rma
