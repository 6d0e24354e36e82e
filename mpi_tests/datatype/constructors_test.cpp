#include "datatype/types.hpp"

#include <cstdint>

namespace {

struct Contents {
    int combiner = MPI_UNDEFINED;
    Ints integers;
    Addresses addresses;
    LargeCounts large_counts;
    Types types;
};

Contents contents_of(MPI_Datatype type) {
    Contents found;
    std::array<MPI_Count, 4> sizes{};
    MPI_Type_get_envelope_c(type, &sizes[0], &sizes[1], &sizes[2], &sizes[3], &found.combiner);
    found.integers.resize(sizes[0]);
    found.addresses.resize(sizes[1]);
    found.large_counts.resize(sizes[2]);
    found.types.resize(sizes[3]);
    REQUIRE(MPI_Type_get_contents_c(type, sizes[0], sizes[1], sizes[2], sizes[3], found.integers.data(),
                                    found.addresses.data(), found.large_counts.data(),
                                    found.types.data()) == MPI_SUCCESS);
    return found;
}

void check_contents(MPI_Datatype type, int combiner, const Ints& integers, const Addresses& addresses,
                    const LargeCounts& large_counts, const Types& types = {MPI_INT}) {
    CAPTURE(combiner);
    const Contents found = contents_of(type);
    CHECK(found.combiner == combiner);
    CHECK(found.integers == integers);
    CHECK(found.addresses == addresses);
    CHECK(found.large_counts == large_counts);
    CHECK(found.types == types);
}

/// Checks the two forms of a constructor whose large-count form returns every argument as a large count.
void check_forms(const Type& small, const Type& large, int combiner, const Ints& picked, const Ints& integers,
                 const Addresses& addresses, const Types& types = {MPI_INT}) {
    CHECK(picked_by(small) == picked);
    CHECK(picked_by(large) == picked);
    LargeCounts all(integers.begin(), integers.end());
    all.insert(all.end(), addresses.begin(), addresses.end());
    check_contents(small, combiner, integers, addresses, {}, types);
    check_contents(large, combiner, {}, {}, all, types);
}

int bytes_of(MPI_Datatype type) {
    int size = 0;
    MPI_Type_size(type, &size);
    return size;
}

std::string name_of(MPI_Datatype type) {
    std::array<char, MPI_MAX_OBJECT_NAME> name{};
    int length = -1;
    MPI_Type_get_name(type, name.data(), &length);
    return {name.data(), static_cast<std::size_t>(length)};
}

} // namespace

TEST_CASE("each constructor picks its elements and remembers its arguments, in both forms") {
    const Ints lengths{2, 0, 1};
    const Ints places{5, 99, -3};
    const Addresses bytes{20, 396, -12};
    const LargeCounts large_lengths{2, 0, 1};
    const LargeCounts large_places{5, 99, -3};
    const Types fields{MPI_INT, MPI_DOUBLE, MPI_2INT};

    check_forms(Type(MPI_Type_contiguous, 3, MPI_INT), Type(MPI_Type_contiguous_c, 3, MPI_INT), MPI_COMBINER_CONTIGUOUS,
                {0, 1, 2}, {3}, {});
    check_forms(Type(MPI_Type_vector, 2, 2, -5, MPI_INT), Type(MPI_Type_vector_c, 2, 2, -5, MPI_INT),
                MPI_COMBINER_VECTOR, {0, 1, -5, -4}, {2, 2, -5}, {});
    check_forms(Type(MPI_Type_create_hvector, 3, 1, 8, MPI_INT), Type(MPI_Type_create_hvector_c, 3, 1, 8, MPI_INT),
                MPI_COMBINER_HVECTOR, {0, 2, 4}, {3, 1}, {8});
    check_forms(Type(MPI_Type_indexed, 3, lengths, places, MPI_INT),
                Type(MPI_Type_indexed_c, 3, large_lengths, large_places, MPI_INT), MPI_COMBINER_INDEXED, {5, 6, -3},
                {3, 2, 0, 1, 5, 99, -3}, {});
    check_forms(Type(MPI_Type_create_hindexed, 3, lengths, bytes, MPI_INT),
                Type(MPI_Type_create_hindexed_c, 3, large_lengths, bytes, MPI_INT), MPI_COMBINER_HINDEXED, {5, 6, -3},
                {3, 2, 0, 1}, bytes);
    check_forms(Type(MPI_Type_create_indexed_block, 3, 1, places, MPI_INT),
                Type(MPI_Type_create_indexed_block_c, 3, 1, large_places, MPI_INT), MPI_COMBINER_INDEXED_BLOCK, places,
                {3, 1, 5, 99, -3}, {});
    check_forms(Type(MPI_Type_create_hindexed_block, 3, 1, bytes, MPI_INT),
                Type(MPI_Type_create_hindexed_block_c, 3, 1, bytes, MPI_INT), MPI_COMBINER_HINDEXED_BLOCK, places,
                {3, 1}, bytes);
    check_forms(Type(MPI_Type_create_struct, 3, lengths, bytes, fields),
                Type(MPI_Type_create_struct_c, 3, large_lengths, bytes, fields), MPI_COMBINER_STRUCT, {5, 6, -3, -2},
                {3, 2, 0, 1}, bytes, fields);
    check_forms(Type(MPI_Type_create_resized, MPI_INT, -4, 12), Type(MPI_Type_create_resized_c, MPI_INT, -4, 12),
                MPI_COMBINER_RESIZED, {0}, {}, {-4, 12});
    check_contents(Type(MPI_Type_dup, MPI_INT), MPI_COMBINER_DUP, {}, {}, {});
}

TEST_CASE("a subarray follows the array's order and has the whole array's bounds") {
    const Type rows(MPI_Type_create_subarray, 2, Ints{4, 5}, Ints{2, 3}, Ints{1, 2}, MPI_ORDER_C, MPI_INT);
    CHECK(picked_by(rows) == Ints{7, 8, 9, 12, 13, 14});
    CHECK(bounds_of(rows) == Addresses{0, 80});
    check_contents(rows, MPI_COMBINER_SUBARRAY, {2, 4, 5, 2, 3, 1, 2, MPI_ORDER_C}, {}, {});

    const Type columns(MPI_Type_create_subarray_c, 2, LargeCounts{4, 5}, LargeCounts{2, 3}, LargeCounts{1, 2},
                       MPI_ORDER_FORTRAN, MPI_INT);
    CHECK(picked_by(columns) == Ints{9, 10, 13, 14, 17, 18});
    check_contents(columns, MPI_COMBINER_SUBARRAY, {2, MPI_ORDER_FORTRAN}, {}, {4, 5, 2, 3, 1, 2});
}

TEST_CASE("a distributed array gives each element to the process that owns it") {
    const Ints sizes{7, 5, 2};
    const Ints kinds{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_NONE};
    const Ints arguments{2, MPI_DISTRIBUTE_DFLT_DARG, 0};
    const Ints grid{2, 4, 1};
    for (const int order : {int{MPI_ORDER_C}, int{MPI_ORDER_FORTRAN}}) {
        for (int rank = 0; rank < 8; ++rank) {
            Ints owned;
            for (int index = 0; index < 70; ++index) {
                const int row = order == MPI_ORDER_C ? index / 10 : index % 7;
                const int column = order == MPI_ORDER_C ? index / 2 % 5 : index / 7 % 5;
                if (row / 2 % 2 * 4 + column / 2 == rank)
                    owned.push_back(index);
            }
            const Type share(MPI_Type_create_darray, 8, rank, 3, sizes, kinds, arguments, grid, order, MPI_INT);
            CHECK(picked_by(share) == owned);
            CHECK(bounds_of(share) == Addresses{0, 280});
        }
    }
    const Type large(MPI_Type_create_darray_c, 2, 1, 1, LargeCounts{7}, kinds, arguments, grid, MPI_ORDER_C, MPI_INT);
    check_contents(large, MPI_COMBINER_DARRAY, {2, 1, 1, MPI_DISTRIBUTE_CYCLIC, 2, 2, MPI_ORDER_C}, {}, {7});
}

TEST_CASE("the extent of a vector or an indexed type covers the padding of elements that are not aligned") {
    const Type inner(MPI_Type_create_hvector, 3, 4, 25, MPI_INT);
    CHECK(bounds_of(inner) == Addresses{0, 68});
    CHECK(bounds_of(Type(MPI_Type_create_hvector, 2, 3, 273, inner)) == Addresses{0, 480});
    CHECK(bounds_of(Type(MPI_Type_create_hvector, 2, 1, -17, MPI_DOUBLE_INT)) == Addresses{-17, 40});
    CHECK(bounds_of(Type(MPI_Type_create_hindexed, 2, Ints{1, 1}, Addresses{0, 17}, MPI_DOUBLE_INT)) ==
          Addresses{0, 40});
    CHECK(bounds_of(Type(MPI_Type_create_hvector, 2, 1, 24, MPI_DOUBLE_INT)) == Addresses{0, 40});
}

TEST_CASE("a struct is padded as C pads it, unless a part of it was resized") {
    CHECK(bounds_of(Type(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, 8}, Types{MPI_DOUBLE, MPI_CHAR})) ==
          Addresses{0, 16});
    const Type resized(MPI_Type_create_resized, MPI_DOUBLE, -2, 11);
    CHECK(bounds_of(Type(MPI_Type_create_struct, 2, Ints{1, 1}, Addresses{0, 40}, Types{resized, MPI_CHAR})) ==
          Addresses{-2, 11});
}

TEST_CASE("an empty block counts for nothing, wherever it is") {
    const Type type(MPI_Type_indexed_c, 3, LargeCounts{0, 2, 0}, LargeCounts{INT64_MAX, 3, INT64_MIN}, MPI_INT);
    CHECK(picked_by(type, 2) == Ints{3, 4, 5, 6});
    CHECK(bounds_of(type) == Addresses{12, 8});
}

TEST_CASE("a type with a synonym goes by the standard's first name for it") {
    CHECK(name_of(MPI_LONG_LONG) == "MPI_LONG_LONG_INT");
    CHECK(name_of(MPI_C_FLOAT_COMPLEX) == "MPI_C_COMPLEX");
}

TEST_CASE("a negative extent steps backwards") {
    const Type backwards(MPI_Type_create_resized, MPI_INT, 0, -8);
    CHECK(picked_by(backwards, 3) == Ints{0, -2, -4});

    const Type three(MPI_Type_contiguous, 3, backwards);
    const auto answer_of = [&](const auto query) {
        Addresses bounds(2);
        query(three, &bounds.front(), &bounds.back());
        return bounds;
    };
    for (const auto query : {MPI_Type_get_true_extent, MPI_Type_get_true_extent_c, MPI_Type_get_true_extent_x})
        CHECK(answer_of(query) == Addresses{-16, 20});
    for (const auto query : {MPI_Type_get_extent, MPI_Type_get_extent_c, MPI_Type_get_extent_x})
        CHECK(answer_of(query) == Addresses{-16, 8});
}

TEST_CASE("a size that does not fit in an int is undefined there") {
    const Type huge(MPI_Type_vector_c, 1'000'000'000'000, 1, 2, MPI_INT);
    for (const auto query : {MPI_Type_size_c, MPI_Type_size_x}) {
        MPI_Count size = 0;
        query(huge, &size);
        CHECK(size == 4'000'000'000'000);
    }
    CHECK(bytes_of(huge) == MPI_UNDEFINED);
}

TEST_CASE("a type outlives the handles of its parts, and can still be taken apart") {
    const ReturningErrors returning;
    MPI_Datatype part = MPI_DATATYPE_NULL;
    MPI_Type_vector(2, 1, 2, MPI_INT, &part);
    const Type whole(MPI_Type_contiguous, 2, part);
    MPI_Datatype stale = part;
    MPI_Type_free(&part);
    CHECK(part == MPI_DATATYPE_NULL);
    CHECK(picked_by(whole) == Ints{0, 2, 3, 5});

    part = contents_of(whole).types.front();
    check_contents(part, MPI_COMBINER_VECTOR, {2, 1, 2}, {}, {});
    check_error(MPI_Type_commit(&stale), MPI_ERR_TYPE, "has been freed");
    CHECK(MPI_Type_free(&part) == MPI_SUCCESS);
}

TEST_CASE("names are kept without trailing blanks, cut to fit, and not duplicated") {
    const Type type(MPI_Type_contiguous, 2, MPI_INT);
    CHECK(name_of(MPI_LONG_DOUBLE_INT) == "MPI_LONG_DOUBLE_INT");
    CHECK(name_of(MPI_DATATYPE_NULL) == "MPI_DATATYPE_NULL");
    CHECK(name_of(type).empty());
    MPI_Type_set_name(type, " halo  ");
    CHECK(name_of(type) == " halo");
    CHECK(name_of(Type(MPI_Type_dup, type)).empty());
    MPI_Type_set_name(type, std::string(1000, 'x').c_str());
    CHECK(name_of(type) == std::string(MPI_MAX_OBJECT_NAME - 1, 'x'));
}

TEST_CASE("Fortran kinds are predefined types that remember what was asked for") {
    const ReturningErrors returning;
    MPI_Datatype kind = MPI_DATATYPE_NULL;
    MPI_Datatype again = MPI_DATATYPE_NULL;
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &kind);
    MPI_Type_create_f90_real(7, MPI_UNDEFINED, &again);
    CHECK(kind == again);
    CHECK(bytes_of(kind) == 8);
    check_contents(kind, MPI_COMBINER_F90_REAL, {7, MPI_UNDEFINED}, {}, {}, {});
    check_error(MPI_Type_free(&again), MPI_ERR_TYPE, "is predefined");

    const double half = 0.5;
    double sum = 2;
    MPI_Reduce_local(&half, &sum, 1, kind, MPI_SUM);
    CHECK(sum == 2.5);

    MPI_Type_create_f90_complex(6, 37, &kind);
    CHECK(bytes_of(kind) == 8);
    MPI_Type_create_f90_integer(19, &kind);
    CHECK(bytes_of(kind) == 16);
    MPI_Type_match_size(MPI_TYPECLASS_COMPLEX, 16, &kind);
    CHECK(kind == MPI_COMPLEX16);
    check_error(MPI_Type_create_f90_real(34, 1, &kind), MPI_ERR_ARG, "p is 34");
    check_error(MPI_Type_create_f90_integer(39, &kind), MPI_ERR_ARG, "r is 39");
    check_error(MPI_Type_match_size(MPI_TYPECLASS_REAL, 3, &kind), MPI_ERR_ARG, "are 2, 4, 8, 16");
}

TEST_CASE("a value and an index type give their pair, if there is one") {
    MPI_Datatype pair = MPI_DATATYPE_NULL;
    MPI_Type_get_value_index(MPI_DOUBLE, MPI_INT, &pair);
    CHECK(pair == MPI_DOUBLE_INT);
    MPI_Type_get_value_index(MPI_INT, MPI_INT, &pair);
    CHECK(pair == MPI_2INT);
    MPI_Type_get_value_index(MPI_BYTE, MPI_DOUBLE, &pair);
    CHECK(pair == MPI_DATATYPE_NULL);
}

TEST_CASE("a constructor names the argument that is wrong, and makes nothing") {
    const ReturningErrors returning;
    MPI_Datatype made = MPI_DATATYPE_NULL;
    const Ints two{2, 2};
    const Ints mixed{1, -1};
    const Addresses bytes{0, 8};
    const Types types{MPI_INT, MPI_DATATYPE_NULL};
    const Ints blocks{MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_BLOCK};
    const Ints nine{9, 9};
    const auto darray = [&](int size, int rank) {
        return MPI_Type_create_darray(size, rank, 2, nine.data(), blocks.data(), two.data(), two.data(), MPI_ORDER_C,
                                      MPI_INT, &made);
    };
    const auto subarray = [&](const Ints& starts, int order) {
        return MPI_Type_create_subarray(2, nine.data(), two.data(), starts.data(), order, MPI_INT, &made);
    };

    check_error(MPI_Type_contiguous(-1, MPI_INT, &made), MPI_ERR_COUNT, "count is -1");
    check_error(MPI_Type_contiguous(1, MPI_INT, nullptr), MPI_ERR_ARG, "newtype is a null pointer");
    check_error(MPI_Type_contiguous_c(MPI_Count{1} << 62, MPI_INT, &made), MPI_ERR_VALUE_TOO_LARGE, "does not fit");
    check_error(MPI_Type_vector(1, -2, 1, MPI_INT, &made), MPI_ERR_ARG, "blocklength is -2");
    check_error(MPI_Type_indexed(2, mixed.data(), two.data(), MPI_INT, &made), MPI_ERR_ARG, "blocklengths[1] is -1");
    check_error(MPI_Type_indexed(2, two.data(), nullptr, MPI_INT, &made), MPI_ERR_ARG, "displacements is a null");
    check_error(MPI_Type_create_struct(2, two.data(), bytes.data(), types.data(), &made), MPI_ERR_TYPE,
                "array_of_types[1] is MPI_DATATYPE_NULL");
    check_error(subarray({0, 8}, MPI_ORDER_C), MPI_ERR_ARG, "array_of_starts[1] is 8, but must be between 0 and 7");
    check_error(subarray({0, 0}, 1), MPI_ERR_ARG, "order is 1");
    check_error(darray(5, 0), MPI_ERR_ARG, "a grid of 4 processes, but size is 5");
    check_error(darray(4, 4), MPI_ERR_RANK, "rank is 4");
    check_error(darray(4, 0), MPI_ERR_ARG, "at least 5");
    CHECK(made == MPI_DATATYPE_NULL);
}

TEST_CASE("contents are refused where they do not exist or do not fit") {
    const ReturningErrors returning;
    MPI_Datatype found = MPI_INT;
    int number = 0;
    check_error(MPI_Type_free(&found), MPI_ERR_TYPE, "MPI_INT is predefined");
    check_error(MPI_Type_get_contents(MPI_INT, 1, 0, 1, &number, nullptr, &found), MPI_ERR_TYPE, "has no contents");
    check_error(MPI_Type_get_contents(Type(MPI_Type_vector, 1, 1, 1, MPI_INT), 1, 0, 1, &number, nullptr, &found),
                MPI_ERR_ARG, "has room for 1 values, but the datatype has 3");
    check_error(MPI_Type_get_envelope(Type(MPI_Type_contiguous_c, 1, MPI_INT), &number, &number, &number, &number),
                MPI_ERR_TYPE, "large-count constructor");
}
