// Views, and the positions within them.
#include "files.hpp"

TEST_CASE("a view is reported as it was set, even once its types are freed, and resets both pointers") {
    const Directory directory;
    const OpenFile file(directory);
    MPI_File_seek(file, 3, MPI_SEEK_SET);
    MPI_File_seek_shared(file, 4, MPI_SEEK_SET);
    {
        const OwnedType original = type_from(MPI_Type_vector, 2, 1, 3, MPI_INT);
        MPI_Type_set_name(original, "original");
        MPI_File_set_view(file, 10, MPI_INT, original, "internal", MPI_INFO_NULL);
    }
    CHECK(file.position() == 0);
    CHECK(file.shared_position() == 0);

    MPI_Offset displacement = 0;
    MPI_Datatype etype = MPI_DATATYPE_NULL;
    OwnedType filetype;
    std::array<char, MPI_MAX_DATAREP_STRING> datarep{};
    MPI_File_get_view(file, &displacement, &etype, filetype.out(), datarep.data());
    CHECK((displacement == 10 && etype == MPI_INT && datarep.data() == std::string("internal")));
    int name_length = -1;
    MPI_Type_get_name(filetype, datarep.data(), &name_length);
    CHECK(name_length == 0); // It is a new type.
    MPI_Aint extent = 0;
    MPI_File_get_type_extent(file, filetype, &extent);
    CHECK(extent == 16);

    for (const auto& [offset, byte] : {std::pair{0, 10}, {1, 22}, {2, 26}, {3, 38}, {2'000'000, 16'000'010}}) {
        MPI_File_get_byte_offset(file, offset, &displacement);
        CHECK(displacement == byte);
    }
}

TEST_CASE("MPI_SEEK_END is the first etype of the view that starts after the file's last byte") {
    const Directory directory;
    // The view has ints at bytes 10, 22, 26, 38 and so on.
    const auto [bytes, end] = GENERATE(table<int, int>({{0, 0}, {10, 0}, {11, 1}, {14, 1}, {22, 1}, {23, 2}, {27, 3}}));
    directory.fill(std::string(bytes, 'x'));
    const OpenFile file(directory);
    MPI_File_set_view(file, 10, MPI_INT, type_from(MPI_Type_vector, 2, 1, 3, MPI_INT), "native", MPI_INFO_NULL);
    MPI_File_seek(file, 2, MPI_SEEK_END);
    MPI_File_seek(file, -1, MPI_SEEK_CUR);
    CHECK(file.position() == end + 1);
    MPI_File_seek_shared(file, 0, MPI_SEEK_END);
    CHECK(file.shared_position() == end);

    file.return_errors();
    CHECK(class_of(MPI_File_seek(file, -end - 1, MPI_SEEK_END)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_File_seek_shared(file, -end - 1, MPI_SEEK_CUR)) == MPI_ERR_ARG);
    CHECK(class_of(MPI_File_seek(file, 0, SEEK_SET)) == MPI_ERR_ARG);
    CHECK((file.position() == end + 1 && file.shared_position() == end));
}

TEST_CASE("MPI_SEEK_END works in a view that takes a matrix column by column") {
    const Directory directory;
    directory.fill(std::string(25, 'x'));
    const OpenFile file(directory);
    MPI_File_set_view(file, 0, MPI_BYTE, resized(type_from(MPI_Type_vector, 5, 1, 10, MPI_BYTE), 1), "native",
                      MPI_INFO_NULL);
    MPI_File_seek(file, 0, MPI_SEEK_END);
    CHECK(file.position() == 3);
}

TEST_CASE("a view that is wrong on one rank is refused on all, which keep the old one") {
    const Directory directory;
    const OpenFile file(directory);
    file.return_errors();
    file.see_blocks(7, 1, 2);
    const auto outcome = [&](MPI_Offset displacement, MPI_Datatype filetype, const char* datarep = "native") {
        if (directory.rank < directory.size - 1)
            return class_of(MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
        return class_of(MPI_File_set_view(file, displacement, MPI_INT, filetype, datarep, MPI_INFO_NULL));
    };
    const auto pairs_at = [](std::array<int, 2> places) {
        return type_from(MPI_Type_create_indexed_block, 2, 2, places.data(), MPI_INT);
    };
    OwnedType uncommitted;
    MPI_Type_contiguous(2, MPI_INT, uncommitted.out());

    CHECK(outcome(-8, MPI_INT) == MPI_ERR_ARG);
    CHECK(outcome(MPI_DISPLACEMENT_CURRENT, MPI_INT) == MPI_ERR_ARG);
    CHECK(outcome(INT64_MAX, MPI_INT) == MPI_ERR_ARG);
    CHECK(outcome(0, MPI_SHORT) == MPI_ERR_ARG);
    CHECK(outcome(0, MPI_DATATYPE_NULL) == MPI_ERR_TYPE);
    CHECK(outcome(0, MPI_INT, nullptr) == MPI_ERR_ARG);
    CHECK(outcome(0, uncommitted) == MPI_ERR_TYPE);
    CHECK(outcome(0, MPI_INT, "external64") == MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK(outcome(8, pairs_at({-1, 4})) == MPI_ERR_IO);
    CHECK(outcome(0, pairs_at({4, 0})) == MPI_ERR_IO);
    CHECK(outcome(0, pairs_at({0, 1})) == MPI_ERR_IO);
    MPI_Offset byte = 0;
    MPI_File_get_byte_offset(file, 1, &byte);
    CHECK(byte == 9);
}

TEST_CASE("a view that only reads may overlap itself, also beside ranks whose views do not") {
    const Directory directory;
    directory.fill("0123456789");
    const OpenFile file(directory, MPI_MODE_RDONLY);
    const std::array places{0, 1};
    if (directory.rank == 0)
        MPI_File_set_view(file, 0, MPI_CHAR, type_from(MPI_Type_create_indexed_block, 2, 2, places.data(), MPI_CHAR),
                          "native", MPI_INFO_NULL);
    else
        file.see_blocks(directory.rank % 2, directory.rank == 1 ? 3 : 1, 2); // The copies of rank 1's overlap.
    std::string found(5, '?');
    MPI_File_read_all(file, found.data(), 5, MPI_CHAR, MPI_STATUS_IGNORE);
    const char* others = directory.rank % 2 == 0 ? "02468" : "13579";
    CHECK(found == (directory.rank == 0 ? "01123" : directory.rank == 1 ? "12334" : others));
}

TEST_CASE("ranks with an empty view or with no data take part in collective calls") {
    const Directory directory;
    const OpenFile file(directory, create_mode, info_with({{"romio_cb_write", "enable"}, {"romio_cb_read", "enable"}}));
    const OwnedType nothing = type_from(MPI_Type_contiguous, 0, MPI_INT);
    const bool has_data = directory.rank == directory.size - 1;
    if (has_data || directory.rank % 3 == 2)
        file.see_blocks(0, 1, 2);
    else
        MPI_File_set_view(file, 0, directory.rank % 3 == 0 ? MPI_INT : MPI_Datatype(nothing), nothing, "native",
                          MPI_INFO_NULL);
    MPI_Status status;
    MPI_File_write_all(file, nullptr, 0, MPI_INT, &status);
    MPI_File_write_all(file, has_data ? "xy" : nullptr, has_data ? 2 : 0, MPI_BYTE, &status);
    CHECK(count_in(status) == (has_data ? 2 : 0));
    CHECK(directory.contents() == std::string("x\0y", 3));

    std::string found(4, '?');
    MPI_File_read_at_all(file, 0, found.data(), 4, MPI_BYTE, &status);
    const bool sees_data = has_data || directory.rank % 3 == 2;
    CHECK(found == (sees_data ? "xy??" : "????"));
    MPI_File_seek(file, 0, MPI_SEEK_END);
    CHECK(file.position() == (sees_data ? 2 : 0));
    file.return_errors();
    if (!sees_data)
        CHECK(class_of(MPI_File_write(file, "lost", 4, MPI_BYTE, &status)) == MPI_ERR_ARG);
}

TEST_CASE("a sequential file continues a new view where the shared pointer is") {
    const Directory directory;
    const OpenFile file(directory, MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    const std::string letters(4, letter_of(directory.rank));
    MPI_File_write_ordered(file, letters.data(), 1, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_set_view(file, MPI_DISPLACEMENT_CURRENT, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_write_ordered(file, letters.data(), 1, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(directory.contents() == interleaved(directory.size, 1) + interleaved(directory.size, 4));
}

TEST_CASE("a distributed array is written in the order of the whole, and read back as subarrays") {
    const Directory directory;
    const OpenFile file(directory);
    const std::array sizes{7, 23};
    std::array grid{0, 0};
    MPI_Dims_create(directory.size, 2, grid.data());
    const std::array<int, 2> kinds{MPI_DISTRIBUTE_CYCLIC, MPI_DISTRIBUTE_CYCLIC};
    const std::array lengths{1, 3};
    const OwnedType own = type_from(MPI_Type_create_darray, directory.size, directory.rank, 2, sizes.data(),
                                    kinds.data(), lengths.data(), grid.data(), MPI_ORDER_C, MPI_INT);
    std::vector<int> whole = ranks_below(sizes[0] * sizes[1]);
    MPI_File_set_view(file, 0, MPI_INT, own, "native", MPI_INFO_NULL);
    MPI_File_write_all(file, whole.data(), 1, own, MPI_STATUS_IGNORE);
    CHECK(directory.contents() == std::string(reinterpret_cast<char*>(whole.data()), whole.size() * sizeof(int)));

    const std::array part{2, 2};
    const std::array start{4, directory.rank};
    MPI_File_set_view(
        file, 0, MPI_INT,
        type_from(MPI_Type_create_subarray, 2, sizes.data(), part.data(), start.data(), MPI_ORDER_C, MPI_INT), "native",
        MPI_INFO_NULL);
    std::vector<int> found(4);
    MPI_File_read_all(file, found.data(), 4, MPI_INT, MPI_STATUS_IGNORE);
    const int first = 4 * 23 + directory.rank;
    CHECK(found == std::vector{first, first + 1, first + 23, first + 24});
}
