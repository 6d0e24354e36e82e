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

inline Loop layout_of(const Buffer& buffer) {
    return repeat(buffer.type->map().layout, buffer.count, buffer.type->extent());
}

/// Visits the runs of `loop` without its first `skipped` bytes.
template <typename Visit>
bool visit_runs(const Loop& loop, const void* base, Count skipped, const Visit& visit) {
    const Count first = skipped == 0 ? 0 : skipped / loop.block_bytes;
    skipped -= first * loop.block_bytes;
    for (Count index = first; index < loop.count; ++index, skipped = 0) {
        std::byte* block = displaced(base, loop.offset + index * loop.stride);
        if (!loop.body) {
            if (!visit(displaced(block, skipped), loop.block_bytes - skipped))
                return false;
            continue;
        }
        const Body& body = *loop.body;
        auto inner = skipped == 0 ? 0 : std::ranges::upper_bound(body.ends, skipped) - body.ends.begin();
        for (skipped -= inner == 0 ? 0 : body.ends[inner - 1]; inner < std::ssize(body.loops); ++inner, skipped = 0)
            if (!visit_runs(body.loops[inner], block, skipped, visit))
                return false;
    }
    return true;
}

/// Calls `visit(address, bytes)` for each run in stream order, until it returns false. Says whether it never did.
template <typename Visit>
bool visit_runs(const Buffer& buffer, const Visit& visit) {
    if (buffer.type->is_dense()) [[likely]]
        return buffer.bytes() == 0 || visit(buffer.data(), buffer.bytes());
    return visit_runs(layout_of(buffer), buffer.base, 0, visit);
}

/// The same for just `bytes` of the stream, from `offset` on. There must be some.
template <typename Visit>
void visit_runs(const Buffer& buffer, Count offset, Count bytes, const Visit& visit) {
    if (buffer.type->is_dense()) [[likely]] {
        visit(displaced(buffer.data(), offset), bytes);
        return;
    }
    visit_runs(layout_of(buffer), buffer.base, offset, [&](std::byte* run, Count length) {
        length = std::min(length, bytes);
        bytes -= length;
        return visit(run, length) && bytes > 0;
    });
}

inline Count count_runs(const Loop& loop) {
    if (!loop.body)
        return loop.count;
    Count in_block = 0;
    for (const Loop& inner : loop.body->loops)
        in_block += count_runs(inner);
    return loop.count * in_block;
}

/// How many runs `visit_runs` would visit.
inline Count count_runs(const Buffer& buffer) {
    return buffer.is_contiguous() ? 1 : count_runs(layout_of(buffer));
}

} // namespace cohort::rma
