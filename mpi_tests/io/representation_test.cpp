// external32, and data representations that the program registers.
#include "files.hpp"

#include <cstring>

using namespace std::string_literals;

namespace {

/// A representation of ints as three decimal digits.
struct Digits {
    static int extent(MPI_Datatype type, MPI_Aint* bytes, void* /*state*/) {
        *bytes = 3;
        return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
    }

    /// `position` counts the ints of the buffer, which are as far apart as its type's extent.
    static int& int_at(void* buffer, MPI_Datatype type, MPI_Offset position) {
        MPI_Aint lower_bound = 0;
        MPI_Aint extent = 0;
        MPI_Type_get_extent(type, &lower_bound, &extent);
        return *reinterpret_cast<int*>(static_cast<char*>(buffer) + position * extent);
    }

    template <typename Int>
    static int write(void* buffer, MPI_Datatype type, Int count, void* in_file, MPI_Offset position, void* state) {
        if (position != std::exchange(*static_cast<MPI_Offset*>(state), position + count))
            return MPI_ERR_OTHER;
        for (Int index = 0; index < count; ++index) {
            const int value = int_at(buffer, type, position + index);
            if (value < 0)
                return MPI_ERR_ARG;
            std::memcpy(static_cast<char*>(in_file) + 3 * index, std::to_string(1000 + value).data() + 1, 3);
        }
        return MPI_SUCCESS;
    }

    template <typename Int>
    static int read(void* buffer, MPI_Datatype type, Int count, void* in_file, MPI_Offset position, void* /*state*/) {
        for (Int index = 0; index < count; ++index)
            int_at(buffer, type, position + index) = std::stoi(std::string(static_cast<char*>(in_file) + 3 * index, 3));
        return MPI_SUCCESS;
    }
};

MPI_Aint extent_in(MPI_File file, MPI_Datatype type) {
    MPI_Aint extent = -1;
    MPI_File_get_type_extent(file, type, &extent);
    return extent;
}

} // namespace

TEST_CASE("external32 stores a struct big-endian, with its own sizes and no padding") {
    const Directory directory;
    struct Record {
        char letter;
        long number;
        double real;
    };
    const std::array lengths{1, 1, 1};
    const std::array<MPI_Aint, 3> places{offsetof(Record, letter), offsetof(Record, number), offsetof(Record, real)};
    const std::array types{MPI_CHAR, MPI_LONG, MPI_DOUBLE};
    const OwnedType record = type_from(MPI_Type_create_struct, 3, lengths.data(), places.data(), types.data());
    const OpenFile file(directory);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "EXTERNAL32", MPI_INFO_NULL);

    std::array<Record, 2> records{{{'x', -2, 1.0}, {'y', 258, -2.0}}};
    MPI_Status status;
    MPI_File_write_at_all(file, 0, records.data(), 2, record, &status);
    CHECK(count_in(status, record) == 2);
    CHECK(directory.contents() == "x\xff\xff\xff\xfe\x3f\xf0\0\0\0\0\0\0y\0\0\1\2\xc0\0\0\0\0\0\0\0"s);

    MPI_File_set_size(file, 13 + 8); // Within the last number.
    records = {{{}, {0, 0, 7.0}}};
    MPI_File_read_at_all(file, 0, records.data(), 2, record, &status);
    int elements = 0;
    MPI_Get_elements(&status, record, &elements);
    CHECK(elements == 5);
    CHECK((records[0].number == -2 && records[0].real == 1.0 && records[1].number == 258 && records[1].real == 7.0));
}

TEST_CASE("external32 scales the strides that count elements, and keeps those that count bytes") {
    const Directory directory;
    const OpenFile file(directory);
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
    const std::array lengths{1, 2};
    const std::array places{0, 5};
    const std::array<MPI_Count, 2> large_lengths{1, 2};
    const std::array<MPI_Count, 2> large_places{0, 5};
    const std::array<MPI_Aint, 2> bytes{0, 40};
    const std::array types{MPI_LONG, MPI_CHAR};
    const std::array sizes{3, 7};
    const OwnedType vector = type_from(MPI_Type_vector, 2, 1, 3, MPI_LONG);
    const auto check = [&](MPI_Aint expected, auto constructor, auto... arguments) {
        CHECK(extent_in(file, type_from(constructor, arguments...)) == expected);
    };
    CHECK(extent_in(file, MPI_LONG) == 4);
    CHECK(extent_in(file, MPI_DOUBLE_INT) == 12);
    CHECK(extent_in(file, vector) == 16);
    check(16, MPI_Type_dup, MPI_Datatype(vector));
    check(48, MPI_Type_contiguous, 3, MPI_Datatype(vector));
    check(28, MPI_Type_indexed, 2, lengths.data(), places.data(), MPI_LONG);
    check(28, MPI_Type_indexed_c, 2, large_lengths.data(), large_places.data(), MPI_LONG);
    check(32, MPI_Type_create_indexed_block, 2, 3, places.data(), MPI_LONG);
    check(84, MPI_Type_create_subarray, 2, sizes.data(), lengths.data(), places.data(), MPI_ORDER_C, MPI_LONG);
    check(44, MPI_Type_create_hvector, 2, 1, 40, MPI_LONG);
    check(48, MPI_Type_create_hindexed, 2, lengths.data(), bytes.data(), MPI_LONG);
    check(52, MPI_Type_create_hindexed_block, 2, 3, bytes.data(), MPI_LONG);
    check(42, MPI_Type_create_struct, 2, lengths.data(), bytes.data(), types.data());
    check(100, MPI_Type_create_resized, MPI_LONG, 0, 100);
}

TEST_CASE("a value that external32 cannot hold fails a two-phase write on every rank") {
    const Directory directory;
    const OpenFile file(directory, create_mode, info_with({{"romio_cb_write", "enable"}}));
    file.return_errors();
    MPI_File_set_view(file, 0, MPI_LONG, MPI_LONG, "external32", MPI_INFO_NULL);
    const long value = directory.rank == directory.size - 1 ? 1L << 40 : 1;
    CHECK(class_of(MPI_File_write_at_all(file, directory.rank, &value, 1, MPI_LONG, MPI_STATUS_IGNORE)) ==
          MPI_ERR_CONVERSION);
}

TEST_CASE("a registered representation converts a long buffer in order, in every form of access") {
    static MPI_Offset next_position = 0;
    REQUIRE(MPI_Register_datarep("digits", Digits::read<int>, Digits::write<int>, Digits::extent, &next_position) == 0);
    REQUIRE(MPI_Register_datarep_c("large digits", Digits::read<MPI_Count>, Digits::write<MPI_Count>, Digits::extent,
                                   &next_position) == MPI_SUCCESS);
    const Directory directory;
    const OpenFile file(directory);
    const OwnedType every_other = resized(MPI_INT, 2 * sizeof(int));
    for (const auto& [name, count] : {std::pair{"large digits", 10}, {"digits", 360'000}}) {
        MPI_File_set_view(file, 3L * directory.rank, MPI_INT, resized(MPI_INT, 3L * directory.size), name,
                          MPI_INFO_NULL);
        CHECK(extent_in(file, MPI_INT) == 3);
        std::vector<int> values(2L * count, -1);
        for (int index = 0; index < count; ++index)
            values[2L * index] = (index + directory.rank) % 1000;
        next_position = 0;
        MPI_Request request = MPI_REQUEST_NULL;
        MPI_Status status;
        MPI_File_iwrite_all(file, values.data(), count, every_other, &request);
        MPI_Wait(&request, &status);
        CHECK((count_in(status, MPI_INT) == count && file.position() == count));
        CHECK(directory.contents().substr(3L * (7 * directory.size + directory.rank), 3) ==
              std::to_string(1007 + directory.rank).substr(1));

        std::vector<int> found(2L * count, -1);
        MPI_File_read_at_all(file, 0, found.data(), count, every_other, &status);
        CHECK((count_in(status, MPI_INT) == count && found == values));
    }

    file.return_errors();
    const int negative = -1;
    next_position = 0;
    CHECK(class_of(MPI_File_write(file, &negative, 1, MPI_INT, MPI_STATUS_IGNORE)) == MPI_ERR_CONVERSION);
    CHECK(class_of(MPI_File_set_view(file, 0, MPI_FLOAT, MPI_FLOAT, "digits", MPI_INFO_NULL)) == MPI_ERR_CONVERSION);
}

TEST_CASE("a representation without conversion functions stores native values, and its name is taken for good") {
    const auto native_extent = [](MPI_Datatype type, MPI_Aint* extent, void* /*state*/) {
        MPI_Aint lower_bound = 0;
        return MPI_Type_get_extent(type, &lower_bound, extent);
    };
    const auto add = [&](const std::string& name) {
        return class_of(
            MPI_Register_datarep(name.c_str(), MPI_CONVERSION_FN_NULL, MPI_CONVERSION_FN_NULL, native_extent, nullptr));
    };
    CHECK(add("plain") == MPI_SUCCESS);
    CHECK(add("plain") == MPI_ERR_DUP_DATAREP);
    CHECK(add("native") == MPI_ERR_DUP_DATAREP);
    CHECK(add(std::string(MPI_MAX_DATAREP_STRING, 'x')) == MPI_ERR_ARG);
    const Directory directory;
    const OpenFile file(directory);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "plain", MPI_INFO_NULL);
    MPI_File_write_all(file, "abcd", 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(directory.contents() == "abcd");
}
