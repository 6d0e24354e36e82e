#include "io/view.hpp"

#include "base/error.hpp"

#include <unordered_map>

namespace cohort::io {
namespace {

/// How the runs of a layout follow each other.
struct Order {
    Count first_begin = 0;
    Count last_begin = 0;
    Count end = 0;
    bool overlaps = false;
    bool descends = false;

    Order shifted(Count bytes) const {
        return {first_begin + bytes, last_begin + bytes, end + bytes, overlaps, descends};
    }
    Order followed_by(const Order& next) const {
        return {first_begin, next.last_begin, std::max(end, next.end),
                overlaps || next.overlaps || next.first_begin < end,
                descends || next.descends || next.first_begin < last_begin};
    }
};

/// `known` has the bodies that were met before.
Order order_of(const Loop& loop, std::unordered_map<const Body*, Order>& known) {
    if (loop.body && !known.contains(loop.body.get())) {
        Order body = order_of(loop.body->loops.front(), known);
        for (const Loop& inner : std::span(loop.body->loops).subspan(1))
            body = body.followed_by(order_of(inner, known));
        known.emplace(loop.body.get(), body);
    }
    const Order block = (loop.body ? known[loop.body.get()] : Order{.end = loop.block_bytes}).shifted(loop.offset);
    if (loop.count == 1)
        return block;
    Order all = block.followed_by(block.shifted(loop.stride));
    all.last_begin = block.last_begin + (loop.count - 1) * loop.stride;
    all.end = std::max(all.end, block.end + (loop.count - 1) * loop.stride);
    return all;
}

/// Returns whether the type overlaps itself. The error class is the one that ROMIO has for these.
bool check_order(const Datatype& type, const char* name, bool writable) {
    if (type.size() == 0)
        return false;
    if (type.true_lower_bound() < 0)
        fail(MPI_ERR_IO, "{} has data at displacement {}, but none may be negative", name, type.true_lower_bound());
    std::unordered_map<const Body*, Order> known;
    const Order order = order_of(type.map().layout, known);
    if (order.descends)
        fail(MPI_ERR_IO, "the displacements of {} must not decrease; sort them, and reorder the data in memory", name);
    if (order.overlaps && writable)
        fail(MPI_ERR_IO, "{} overlaps itself, which is allowed only with MPI_MODE_RDONLY", name);
    return order.overlaps;
}

/// A binary search. `holds` is false up to some number of the range, and true from there on.
Count first_for_which(Range range, const auto& holds) {
    while (!range.empty()) {
        const Count middle = range.begin + range.bytes() / 2;
        if (holds(middle))
            range.end = middle;
        else
            range.begin = middle + 1;
    }
    return range.begin;
}

void check_committed(const Datatype& type, const char* name) {
    if (!type.is_committed())
        fail(MPI_ERR_TYPE, "{} has not been committed: it is {}", name, type.description());
}

} // namespace

View::View(Count disp, Datatype& elementary, Datatype& tile, const DataRepresentation& datarep, bool writable)
    : displacement(disp), etype(&elementary), filetype(&tile), representation(datarep) {
    if (displacement < 0 || displacement >= offset_limit)
        fail(MPI_ERR_ARG, "disp is {}, but must be between 0 and {}", displacement, offset_limit - 1);
    check_committed(*etype, "etype");
    check_committed(*filetype, "filetype");
    const Ref<const Datatype> unit = representation.in_file(*etype);
    const Ref<const Datatype> type = representation.in_file(*filetype);
    check_order(*unit, "etype", writable);
    tile_overlaps_itself_ = check_order(*type, "filetype", writable);
    etype_bytes_ = std::max<Count>(unit->size(), 1);
    tile_bytes_ = type->size();
    if (tile_bytes_ == 0)
        return;
    if (unit->size() == 0 || tile_bytes_ % unit->size() != 0)
        fail(MPI_ERR_ARG, "filetype has {} bytes of data, which is no multiple of the {} of etype", tile_bytes_,
             unit->size());

    const Count first_end = type->true_lower_bound() + type->true_extent();
    const Count room = offset_limit - displacement;
    if (first_end >= room || tile_bytes_ >= offset_limit)
        fail(MPI_ERR_ARG, "filetype reaches beyond offset {}, which no file has", offset_limit - 1);
    // Copies that do not advance would be no valid view, but a program may use just the first.
    const Count tiles = type->extent() > 0 ? (room - first_end - 1) / type->extent() + 1 : 1;
    tiling_ = repeat(type->map().layout, std::min(tiles, offset_limit / tile_bytes_), type->extent());
    tiling_.offset += displacement;
    tiles_overlap_ = type->extent() < type->true_extent();
    if (!tiling_.is_one_run())
        mean_run_bytes_ = tile_bytes_ / count_runs(type->map().layout);
}

bool View::ascends(Range positions) const {
    return !tile_overlaps_itself_ &&
           (!tiles_overlap_ || positions.begin / tile_bytes_ == (positions.end - 1) / tile_bytes_);
}

Count View::offset_of(Count position) const {
    Count offset = 0;
    visit_series({position, position + 1}, [&](const Series& series) {
        offset = series.offset;
        return false;
    });
    return offset;
}

Count View::first_from(Count offset, Range positions) const {
    return first_for_which(positions, [&](Count position) { return offset_of(position) >= offset; });
}

Count View::first_from(Count offset) const {
    if (end() == 0)
        return 0;
    const auto reaches_offset = [&](Count tile) { return offset_of((tile + 1) * tile_bytes_ - 1) >= offset; };
    const Count start = tile_bytes_ * first_for_which({0, end() / tile_bytes_}, reaches_offset);
    return first_from(offset, {start, std::min(start + tile_bytes_, end())});
}

} // namespace cohort::io
