/// Where in memory a buffer's data lies: as one span, and as the runs of bytes within that.
#pragma once

#include "datatype/buffer.hpp"

#include <algorithm>

namespace cohort::rma {

/// Holds any sum of a few products of Counts, so that no displacement can wrap around into a window.
__extension__ using WideCount = __int128;

struct Span {
    WideCount begin;
    WideCount end;
};

/// From the lowest byte to past the highest of `count` elements at `offset`. They must hold some data.
inline Span span_of(WideCount offset, Count count, const Datatype& type) {
    const WideCount first = offset + type.true_lower_bound();
    const WideCount last = first + WideCount{count - 1} * type.extent();
    return {std::min(first, last), std::max(first, last) + type.true_extent()};
}

template <typename Visit>
bool visit_runs(const Loop& loop, const void* base, const Visit& visit) {
    for (Count index = 0; index < loop.count; ++index) {
        std::byte* block = displaced(base, loop.offset + index * loop.stride);
        const auto visit_inner = [&](const Loop& inner) { return visit_runs(inner, block, visit); };
        if (loop.body ? !std::ranges::all_of(loop.body->loops, visit_inner) : !visit(block, loop.block_bytes))
            return false;
    }
    return true;
}

/// Calls `visit(address, bytes)` for each run in stream order, until it returns false. Says whether it never did.
template <typename Visit>
bool visit_runs(const Buffer& buffer, const Visit& visit) {
    return visit_runs(repeat(buffer.type->map().layout, buffer.count, buffer.type->extent()), buffer.base, visit);
}

} // namespace cohort::rma
