#include "datatype/constructors.hpp"

#include "base/arithmetic.hpp"
#include "base/error.hpp"

#include <algorithm>

namespace cohort {
namespace {

Ref<Datatype> select(const Selection& selection, const Datatype& element) {
    const Count step = element.extent();
    TypeBuilder builder;
    Count next = selection.start;
    if (selection.period > 0 && selection.length <= selection.size - next) {
        const Count whole_blocks = (selection.size - next - selection.length) / selection.period + 1;
        const Count stride = whole_blocks > 1 ? checked_product(selection.period, step) : 0;
        builder.add_blocks(checked_product(next, step), whole_blocks, stride, selection.length, element);
        next = checked_sum(next, checked_product(whole_blocks, selection.period));
    }
    const Count rest = std::clamp<Count>(selection.size - next, 0, selection.length);
    builder.add_block(rest > 0 ? checked_product(next, step) : 0, rest, element);
    builder.resize(0, checked_product(selection.size, step));
    return std::move(builder).make_type();
}

} // namespace

void TypeBuilder::add_blocks(Count displacement, Count count, Count stride, Count length, const Datatype& type) {
    const TypeMap& part = type.map();
    if (part.depth >= max_depth_)
        fail(MPI_ERR_TYPE, "datatypes may be nested at most {} deep", max_depth_);
    map_.depth = std::max(map_.depth, part.depth + 1);
    if (count == 0 || length == 0)
        return;

    // The lowest and the highest address at which an element is placed. Strides and extents may be negative.
    Bounds places{displacement, displacement};
    for (const Count reach : {checked_product(count - 1, stride), checked_product(length - 1, part.extent)}) {
        Count& bound = reach < 0 ? places.lower : places.upper;
        bound = checked_sum(bound, reach);
    }
    const auto widen = [&](std::optional<Bounds>& bounds, Count lower_bound, Count extent) {
        const Bounds added{checked_sum(places.lower, lower_bound), checked_sum(places.upper, lower_bound + extent)};
        bounds = bounds ? Bounds{std::min(bounds->lower, added.lower), std::max(bounds->upper, added.upper)} : added;
    };
    if (part.has_lower_marker)
        widen(lower_markers_, part.lower_bound, 0);
    if (part.has_upper_marker)
        widen(upper_markers_, part.lower_bound + part.extent, 0);
    if (part.size == 0)
        return;
    widen(data_, part.true_lower_bound, part.true_extent);
    if (covers_padding_ && !(part.has_lower_marker && part.has_upper_marker))
        widen(elements_, part.lower_bound, part.extent);

    const Count elements = checked_product(count, length);
    map_.size = checked_sum(map_.size, checked_product(elements, part.size));
    map_.primitives += elements * part.primitives;
    map_.external_size = checked_sum(map_.external_size, checked_product(elements, part.external_size));
    map_.alignment = std::max(map_.alignment, part.alignment);
    extend_signature(type, elements);

    Loop blocks = repeat(repeat(part.layout, length, part.extent), count, stride);
    blocks.offset = checked_sum(blocks.offset, displacement);
    layout_.append(std::move(blocks));
}

void TypeBuilder::extend_signature(const Datatype& type, Count count) {
    const Datatype& unit = type.basic_type() ? *type.basic_type() : type;
    if (map_.signature.empty() || map_.signature.back().type.get() != &unit)
        map_.signature.push_back({&unit, 0});
    map_.signature.back().count += count * (type.size() / unit.size());
}

void TypeBuilder::resize(Count lower_bound, Count extent) {
    lower_markers_ = upper_markers_ = Bounds{lower_bound, checked_sum(lower_bound, extent)};
}

TypeMap TypeBuilder::finish() && {
    const Bounds data = data_.value_or(Bounds{});
    map_.true_lower_bound = data.lower;
    map_.true_extent = checked_difference(data.upper, data.lower);

    // Without an upper marker the extent is padded, as a C compiler pads a struct. Without data, a bound that
    // no marker sets is 0, as in MPICH.
    Bounds bounds = elements_.value_or(data);
    if (lower_markers_)
        bounds.lower = lower_markers_->lower;
    if (upper_markers_)
        bounds.upper = upper_markers_->upper;
    else if (const Count excess = checked_difference(bounds.upper, bounds.lower) % map_.alignment; excess > 0)
        bounds.upper = checked_sum(bounds.upper, map_.alignment - excess);
    map_.has_lower_marker = lower_markers_.has_value();
    map_.has_upper_marker = upper_markers_.has_value();
    map_.lower_bound = bounds.lower;
    map_.extent = checked_difference(bounds.upper, bounds.lower);

    map_.layout = std::move(layout_).finish();
    return std::move(map_);
}

Ref<Datatype> make_contiguous(Count count, const Datatype& element) {
    return make_vector(1, count, 0, element);
}

Ref<Datatype> make_vector(Count count, Count block_length, Count stride, const Datatype& element) {
    TypeBuilder builder;
    builder.cover_padding();
    builder.add_blocks(0, count, stride, block_length, element);
    return std::move(builder).make_type();
}

Ref<Datatype> make_resized(const Datatype& type, Count lower_bound, Count extent) {
    TypeBuilder builder;
    builder.add_block(0, 1, type);
    builder.resize(lower_bound, extent);
    return std::move(builder).make_type();
}

Ref<Datatype> make_indexed(std::span<const Count> lengths, std::span<const Count> displacements, Count unit,
                           const Datatype& element) {
    if (displacements.empty())
        return make_contiguous(0, element); // Which still counts towards the nesting limit.
    TypeBuilder builder;
    builder.cover_padding();
    builder.add_list(displacements.size(), [&](std::size_t index) {
        const Count length = lengths[lengths.size() == 1 ? 0 : index];
        return Block{length > 0 ? checked_product(displacements[index], unit) : 0, length, &element};
    });
    return std::move(builder).make_type();
}

Ref<Datatype> make_array(std::span<const Selection> dimensions, const Datatype& element) {
    Ref<Datatype> array = select(dimensions.front(), element);
    for (const Selection& selection : dimensions.subspan(1))
        array = select(selection, *array);
    return array;
}

} // namespace cohort
