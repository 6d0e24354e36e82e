/// Where in memory a buffer's data lies: as one span, and as the runs of bytes within that.
#pragma once

#include "datatype/buffer.hpp"

#include <algorithm>

namespace cohort {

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

/// `count` runs of `bytes` each, `stride` apart.
struct Series {
    Count offset;
    Count bytes;
    Count count = 1;
    Count stride = 0;
};

/// Calls `visit(series)` for the `left` bytes of `loop` that follow its first `skipped`, in stream order, until that
/// returns false. Says whether it never did. Offsets count from `origin`, and what is visited is taken off `left`.
template <typename Visit>
bool visit_series(const Loop& loop, Count origin, Count skipped, Count& left, const Visit& visit) {
    const auto take = [&](const Series& series) {
        left -= series.count * series.bytes;
        return visit(series);
    };
    Count index = skipped == 0 ? 0 : skipped / loop.block_bytes;
    for (skipped -= index * loop.block_bytes; index < loop.count && left > 0; ++index, skipped = 0) {
        const Count block = origin + loop.offset + index * loop.stride;
        if (loop.body) {
            const Body& body = *loop.body;
            auto inner = skipped == 0 ? 0 : std::ranges::upper_bound(body.ends, skipped) - body.ends.begin();
            skipped -= inner == 0 ? 0 : body.ends[inner - 1];
            for (; inner < std::ssize(body.loops) && left > 0; ++inner, skipped = 0)
                if (!visit_series(body.loops[inner], block, skipped, left, visit))
                    return false;
        } else if (skipped > 0 || left < loop.block_bytes) {
            if (!take({block + skipped, std::min(left, loop.block_bytes - skipped)}))
                return false;
        } else {
            const Count rest = loop.count - index;
            const Count whole = rest * loop.block_bytes <= left ? rest : left / loop.block_bytes;
            if (!take({block, loop.block_bytes, whole, loop.stride}))
                return false;
            index += whole - 1;
        }
    }
    return true;
}

/// The same with `visit(offset, bytes)` for each run.
template <typename Visit>
bool visit_runs(const Loop& loop, Count skipped, Count bytes, const Visit& visit) {
    return visit_series(loop, 0, skipped, bytes, [&](const Series& series) {
        for (Count index = 0; index < series.count; ++index)
            if (!visit(series.offset + index * series.stride, series.bytes))
                return false;
        return true;
    });
}

/// Calls `visit(address, bytes)` for each run in `bytes` of the stream from `offset` on, until it returns false. Says
/// whether it never did. There must be some bytes.
template <typename Visit>
bool visit_runs(const Buffer& buffer, Count offset, Count bytes, const Visit& visit) {
    if (buffer.type->is_dense()) [[likely]]
        return visit(displaced(buffer.data(), offset), bytes);
    return visit_runs(layout_of(buffer), offset, bytes,
                      [&](Count run, Count length) { return visit(displaced(buffer.base, run), length); });
}

/// The same for all of the stream.
template <typename Visit>
bool visit_runs(const Buffer& buffer, const Visit& visit) {
    return buffer.bytes() == 0 || visit_runs(buffer, 0, buffer.bytes(), visit);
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

} // namespace cohort
