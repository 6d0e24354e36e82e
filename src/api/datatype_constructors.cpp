/// The calls that make datatypes.
///
/// `Int` is `int` in a constructor's ordinary form and MPI_Count in its large-count form. The two differ in how
/// MPI_Type_get_contents returns their arguments.
#include "api/entry.hpp"
#include "base/arithmetic.hpp"
#include "datatype/constructors.hpp"
#include "datatype/kinds.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace cohort::api {
namespace {

/// Records a constructor's arguments for MPI_Type_get_contents, in the order of the standard's tables, and then stores
/// the new type's handle.
class ContentsBuilder {
public:
    ContentsBuilder(int combiner, bool large) : large_(large) { contents_.combiner = combiner; }

    ContentsBuilder& integers(std::span<const int> values) { return append(contents_.integers, values); }
    ContentsBuilder& counts(std::span<const Count> values) {
        return large_ ? append(contents_.large_counts, values) : append(contents_.integers, values);
    }
    ContentsBuilder& addresses(std::span<const Count> values) {
        return append(large_ ? contents_.large_counts : contents_.addresses, values);
    }
    ContentsBuilder& integer(int value) { return integers({&value, 1}); }
    ContentsBuilder& count(Count value) { return counts({&value, 1}); }
    ContentsBuilder& address(Count value) { return addresses({&value, 1}); }
    ContentsBuilder& type(Datatype& value) {
        contents_.types.emplace_back(&value);
        return *this;
    }

    void publish(const Ref<Datatype>& made, MPI_Datatype& result) {
        made->contents = std::move(contents_);
        store_handle(result, made);
    }
    void publish_array(std::vector<Selection> dimensions, int order, MPI_Datatype& result) {
        if (order != MPI_ORDER_C && order != MPI_ORDER_FORTRAN)
            fail(MPI_ERR_ARG, "order is {}, but must be MPI_ORDER_C or MPI_ORDER_FORTRAN", order);
        if (order == MPI_ORDER_C)
            std::reverse(dimensions.begin(), dimensions.end());
        contents_.dimensions = std::move(dimensions);
        publish(make_array(contents_.dimensions, *contents_.types.front()), result);
    }

private:
    ContentsBuilder& append(auto& list, const auto& values) {
        list.insert(list.end(), values.begin(), values.end());
        return *this;
    }

    bool large_;
    Contents contents_;
};

template <typename Int>
constexpr bool is_large = std::is_same_v<Int, Count>;

Count checked_length(Count length) {
    return not_negative(length, "blocklength", MPI_ERR_ARG);
}

void check_range(Count value, Count lowest, Count highest, const char* array, std::size_t index) {
    if (value < lowest || value > highest)
        fail(MPI_ERR_ARG, "{}[{}] is {}, but must be between {} and {}", array, index, value, lowest, highest);
}

/// The first `length` values of an array, none of which may be less than `lowest`.
std::vector<Count> at_least(Count lowest, const Counts& array, Count length) {
    std::vector<Count> values = array.first(length);
    for (std::size_t index = 0; index < values.size(); ++index)
        if (values[index] < lowest)
            fail(MPI_ERR_ARG, "{}[{}] is {}, but must be at least {}", array.name(), index, values[index], lowest);
    return values;
}

std::size_t checked_dimensions(int ndims) {
    if (ndims < 1 || ndims > max_type_depth)
        fail(MPI_ERR_ARG, "ndims is {}, but must be between 1 and {}", ndims, max_type_depth);
    return static_cast<std::size_t>(ndims);
}

/// One dimension of a distributed array.
struct Distribution {
    std::size_t dimension;
    Count size;
    int kind;
    int argument;
    int processes;

    Count block_length() const {
        if (kind == MPI_DISTRIBUTE_NONE) {
            if (processes != 1)
                fail(MPI_ERR_ARG, "array_of_psizes[{}] is {}, but must be 1 with MPI_DISTRIBUTE_NONE", dimension,
                     processes);
            return size;
        }
        if (kind != MPI_DISTRIBUTE_BLOCK && kind != MPI_DISTRIBUTE_CYCLIC)
            fail(MPI_ERR_ARG, "array_of_distribs[{}] is {}, but must be MPI_DISTRIBUTE_BLOCK, _CYCLIC or _NONE",
                 dimension, kind);
        const Count least = kind == MPI_DISTRIBUTE_BLOCK && size > 0 ? (size - 1) / processes + 1 : 1;
        if (argument == MPI_DISTRIBUTE_DFLT_DARG)
            return least;
        if (argument < least)
            fail(MPI_ERR_ARG, "array_of_dargs[{}] is {}, but must be MPI_DISTRIBUTE_DFLT_DARG or at least {}",
                 dimension, argument, least);
        return argument;
    }

    Selection share_of(int coordinate) const {
        const Count length = block_length();
        const Count period = kind == MPI_DISTRIBUTE_CYCLIC ? length * processes : 0;
        return {size, checked_product(coordinate, length), length, period};
    }
};

void check_process_grid(int size, int rank, std::span<const Count> grid) {
    if (size < 1)
        fail(MPI_ERR_ARG, "size is {}, but must be at least 1", size);
    if (rank < 0 || rank >= size)
        fail(MPI_ERR_RANK, "rank is {}, but must be between 0 and {}", rank, size - 1);
    Count processes = 1;
    for (const Count length : grid)
        processes = checked_product(processes, length);
    if (processes != size)
        fail(MPI_ERR_ARG, "array_of_psizes makes a grid of {} processes, but size is {}", processes, size);
}

void resize(Datatype& old, Count lower_bound, Count extent, bool large, MPI_Datatype& result) {
    ContentsBuilder(MPI_COMBINER_RESIZED, large)
        .address(lower_bound)
        .address(extent)
        .type(old)
        .publish(make_resized(old, lower_bound, extent), result);
}

/// The standard makes these types predefined, so equal arguments give the same handle, and it is never freed.
MPI_Datatype fortran_kind(int combiner, const Datatype& named, const std::vector<int>& arguments) {
    static auto& known = *new std::map<std::pair<int, std::vector<int>>, MPI_Datatype>;
    MPI_Datatype& handle = known[{combiner, arguments}];
    if (!handle) {
        const Ref<Datatype> type = make_contiguous(1, named);
        type->make_predefined();
        ContentsBuilder(combiner, false).integers(arguments).publish(type, handle);
    }
    return handle;
}

} // namespace

template <typename Int>
void Type_contiguous(Int count, Datatype& old, MPI_Datatype& result) {
    const Ref<Datatype> type = make_contiguous(not_negative(count, "count"), old);
    ContentsBuilder(MPI_COMBINER_CONTIGUOUS, is_large<Int>).count(count).type(old).publish(type, result);
}

template <typename Int>
void Type_vector(Int count, Int length, Int stride, Datatype& old, MPI_Datatype& result) {
    const Count bytes = not_negative(count, "count") > 1 ? checked_product(stride, old.extent()) : 0;
    const Ref<Datatype> type = make_vector(count, checked_length(length), bytes, old);
    ContentsBuilder(MPI_COMBINER_VECTOR, is_large<Int>)
        .count(count)
        .count(length)
        .count(stride)
        .type(old)
        .publish(type, result);
}

template <typename Int>
void Type_create_hvector(Int count, Int length, Count stride, Datatype& old, MPI_Datatype& result) {
    const Ref<Datatype> type = make_vector(not_negative(count, "count"), checked_length(length), stride, old);
    ContentsBuilder record(MPI_COMBINER_HVECTOR, is_large<Int>);
    record.count(count).count(length).address(stride).type(old).publish(type, result);
}

template <typename Int>
void Type_indexed(Int count, Counts block_lengths, Counts displacements, Datatype& old, MPI_Datatype& result) {
    const std::vector<Count> lengths = at_least(0, block_lengths, not_negative(count, "count"));
    const std::vector<Count> offsets = displacements.first(count);
    ContentsBuilder record(MPI_COMBINER_INDEXED, is_large<Int>);
    record.count(count).counts(lengths).counts(offsets).type(old);
    record.publish(make_indexed(lengths, offsets, old.extent(), old), result);
}

template <typename Int>
void Type_create_hindexed(Int count, Counts block_lengths, Counts displacements, Datatype& old, MPI_Datatype& result) {
    const std::vector<Count> lengths = at_least(0, block_lengths, not_negative(count, "count"));
    const std::vector<Count> offsets = displacements.first(count);
    ContentsBuilder record(MPI_COMBINER_HINDEXED, is_large<Int>);
    record.count(count).counts(lengths).addresses(offsets).type(old);
    record.publish(make_indexed(lengths, offsets, 1, old), result);
}

template <typename Int>
void Type_create_indexed_block(Int count, Int length, Counts displacements, Datatype& old, MPI_Datatype& result) {
    const std::vector<Count> offsets = displacements.first(not_negative(count, "count"));
    ContentsBuilder record(MPI_COMBINER_INDEXED_BLOCK, is_large<Int>);
    record.count(count).count(length).counts(offsets).type(old);
    record.publish(make_indexed(std::array{checked_length(length)}, offsets, old.extent(), old), result);
}

template <typename Int>
void Type_create_hindexed_block(Int count, Int length, Counts displacements, Datatype& old, MPI_Datatype& result) {
    const std::vector<Count> offsets = displacements.first(not_negative(count, "count"));
    ContentsBuilder record(MPI_COMBINER_HINDEXED_BLOCK, is_large<Int>);
    record.count(count).count(length).addresses(offsets).type(old);
    record.publish(make_indexed(std::array{checked_length(length)}, offsets, 1, old), result);
}

template <typename Int>
void Type_create_struct(Int count, Counts block_lengths, Counts displacements, Array<const MPI_Datatype> types,
                        MPI_Datatype& result) {
    const std::vector<Count> lengths = at_least(0, block_lengths, not_negative(count, "count"));
    const std::vector<Count> offsets = displacements.first(count);
    ContentsBuilder record(MPI_COMBINER_STRUCT, is_large<Int>);
    record.count(count).counts(lengths).addresses(offsets);
    for (std::size_t index = 0; MPI_Datatype handle : types.first(count)) {
        Datatype* field = find(handle);
        if (!field)
            HandleTable::reject(Kind::datatype, bits(handle), fmt::format("{}[{}]", types.name(), index).c_str());
        record.type(*field);
        ++index;
    }
    TypeBuilder builder;
    builder.add_list(offsets.size(), [&](std::size_t index) {
        return Block{offsets[index], lengths[index], find(types.data()[index])};
    });
    record.publish(std::move(builder).make_type(), result);
}

void Type_create_subarray(int ndims, Counts array_sizes, Counts array_subsizes, Counts array_starts, int order,
                          Datatype& old, MPI_Datatype& result) {
    std::vector<Selection> dimensions(checked_dimensions(ndims));
    const std::vector<Count> sizes = at_least(0, array_sizes, ndims);
    const std::vector<Count> subsizes = array_subsizes.first(ndims);
    const std::vector<Count> starts = array_starts.first(ndims);
    for (std::size_t index = 0; index < dimensions.size(); ++index) {
        check_range(subsizes[index], 0, sizes[index], array_subsizes.name(), index);
        check_range(starts[index], 0, sizes[index] - subsizes[index], array_starts.name(), index);
        dimensions[index] = {.size = sizes[index], .start = starts[index], .length = subsizes[index]};
    }
    ContentsBuilder record(MPI_COMBINER_SUBARRAY, array_sizes.is_wide());
    record.integer(ndims).counts(sizes).counts(subsizes).counts(starts).integer(order).type(old);
    record.publish_array(std::move(dimensions), order, result);
}

void Type_create_darray(int size, int rank, int ndims, Counts global_sizes, Array<const int> distributions,
                        Array<const int> distribution_arguments, Argument<const int*> grid_sizes, int order,
                        Datatype& old, MPI_Datatype& result) {
    std::vector<Selection> dimensions(checked_dimensions(ndims));
    const std::vector<Count> sizes = at_least(0, global_sizes, ndims);
    const std::span<const int> kinds = distributions.first(ndims);
    const std::span<const int> arguments = distribution_arguments.first(ndims);
    check_process_grid(size, rank, at_least(1, grid_sizes, ndims));
    const std::span<const int> grid(grid_sizes.value, dimensions.size());

    // The process grid is in row-major order, whatever the order of the array.
    int rest = rank;
    for (std::size_t index = dimensions.size(); index-- > 0; rest /= grid[index]) {
        const Distribution distribution{index, sizes[index], kinds[index], arguments[index], grid[index]};
        dimensions[index] = distribution.share_of(rest % grid[index]);
    }
    ContentsBuilder record(MPI_COMBINER_DARRAY, global_sizes.is_wide());
    record.integer(size).integer(rank).integer(ndims).counts(sizes);
    record.integers(kinds).integers(arguments).integers(grid).integer(order).type(old);
    record.publish_array(std::move(dimensions), order, result);
}

void Type_create_resized(Datatype& old, MPI_Aint lower_bound, MPI_Aint extent, MPI_Datatype& result) {
    resize(old, lower_bound, extent, false, result);
}

void Type_create_resized_c(Datatype& old, Count lower_bound, Count extent, MPI_Datatype& result) {
    resize(old, lower_bound, extent, true, result);
}

void Type_dup(Datatype& old, MPI_Datatype& result) {
    const Ref<Datatype> copy = make_contiguous(1, old);
    if (old.is_committed())
        copy->commit();
    ContentsBuilder(MPI_COMBINER_DUP, false).type(old).publish(copy, result);
    try {
        copy->attributes.copy(*copy, old.attributes, old);
    } catch (...) {
        release_handle(result);
        throw;
    }
}

void Type_create_f90_real(int precision, int range, MPI_Datatype& result) {
    result = fortran_kind(MPI_COMBINER_F90_REAL, real_kind(precision, range), {precision, range});
}

void Type_create_f90_complex(int precision, int range, MPI_Datatype& result) {
    result = fortran_kind(MPI_COMBINER_F90_COMPLEX, complex_kind(precision, range), {precision, range});
}

void Type_create_f90_integer(int range, MPI_Datatype& result) {
    result = fortran_kind(MPI_COMBINER_F90_INTEGER, integer_kind(range), {range});
}

void Type_match_size(int type_class, int size, MPI_Datatype& result) {
    result = handle_of<MPI_Datatype>(sized_kind(type_class, size));
}

void Type_get_value_index(const Datatype& value, const Datatype& index, MPI_Datatype& result) {
    const Datatype* pair = pair_of(value, index);
    result = pair ? handle_of<MPI_Datatype>(*pair) : MPI_DATATYPE_NULL;
}

} // namespace cohort::api

#include "datatype_constructors.inc"
