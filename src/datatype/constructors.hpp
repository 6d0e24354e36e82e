/// The standard's datatype constructors. All displacements and strides here are in bytes.
///
/// Counts must not be negative. A constructor throws an Error if a size or bound would not fit in a Count, or if types
/// would be nested too deeply.
#pragma once

#include "datatype/datatype.hpp"

#include <optional>
#include <span>

namespace cohort {

/// Bounds the recursion of packing and of destruction.
constexpr int max_type_depth = 1024;

/// `length` consecutive elements of `type`.
struct Block {
    Count displacement;
    Count length;
    const Datatype* type;
};

/// Collects a type map, a block at a time. Every constructor is a few calls of this.
class TypeBuilder {
public:
    explicit TypeBuilder(int max_depth = max_type_depth) : max_depth_(max_depth) {}

    /// Adds `length` consecutive elements of `type`.
    void add_block(Count displacement, Count length, const Datatype& type) {
        add_blocks(displacement, 1, 0, length, type);
    }
    /// Adds `count` such blocks, `stride` bytes apart.
    void add_blocks(Count displacement, Count count, Count stride, Count length, const Datatype& type);

    /// Adds `block_at(index)` for each index below `count`. Like blocks at equal distances cost as much as one.
    template <typename BlockAt>
    void add_list(std::size_t count, const BlockAt& block_at);

    /// For the vector and indexed types: makes the extent cover each element's padding too, as in Open MPI and MPICH.
    /// The standard pads only the data as a whole, which is less if the elements are not aligned alike.
    /// Call it before adding anything.
    void cover_padding() { covers_padding_ = true; }
    /// Replaces the bounds of all that was added.
    void resize(Count lower_bound, Count extent);

    TypeMap finish() &&;
    Ref<Datatype> make_type() && { return make<Datatype>(std::move(*this).finish()); }

private:
    struct Bounds {
        Count lower = 0;
        Count upper = 0;
    };

    void extend_signature(const Datatype& type, Count count);

    int max_depth_;
    TypeMap map_;
    Concatenation layout_;
    std::optional<Bounds> data_;
    std::optional<Bounds> elements_;      ///< Their data with their padding.
    std::optional<Bounds> lower_markers_; ///< Of the parts that have one.
    std::optional<Bounds> upper_markers_;
    bool covers_padding_ = false;
};

template <typename BlockAt>
void TypeBuilder::add_list(std::size_t count, const BlockAt& block_at) {
    // A few blocks are better left to merge with their neighbours, which they may touch.
    constexpr std::size_t shortest_series = 4;
    for (std::size_t start = 0, end = 0; start < count; start = end) {
        const Block first = block_at(start);
        Count stride = 0;
        Count latest = first.displacement;
        for (end = start + 1; end < count; ++end) {
            const Block next = block_at(end);
            Count distance = 0;
            if (next.length != first.length || next.type != first.type ||
                __builtin_sub_overflow(next.displacement, latest, &distance) || (end > start + 1 && distance != stride))
                break;
            stride = distance;
            latest = next.displacement;
        }
        end = end - start < shortest_series ? start + 1 : end;
        add_blocks(first.displacement, static_cast<Count>(end - start), stride, first.length, *first.type);
    }
}

Ref<Datatype> make_contiguous(Count count, const Datatype& element);
Ref<Datatype> make_vector(Count count, Count block_length, Count stride, const Datatype& element);
Ref<Datatype> make_resized(const Datatype& type, Count lower_bound, Count extent);
/// The four indexed constructors. `lengths` has one entry if all blocks share it, and `unit` scales the displacements.
Ref<Datatype> make_indexed(std::span<const Count> lengths, std::span<const Count> displacements, Count unit,
                           const Datatype& element);

/// A subarray or a distributed array, with the bounds of the whole array. The first dimension, which there must
/// be, varies fastest.
Ref<Datatype> make_array(std::span<const Selection> dimensions, const Datatype& element);

} // namespace cohort
