// Files, while ranks stay out of MPI.
#include "absence.hpp"
#include "io/files.hpp"

TEST_CASE("nonblocking writes reach the file while every rank is away", "[files]") {
    const bool is_collective = GENERATE(false, true);
    const Directory directory;
    const OpenFile file(directory, create_mode, info_with({{"cb_buffer_size", "65536"}}));
    constexpr int length = 8;
    constexpr int blocks = 150'000; // Several rounds, and more than one buffer of packed data.
    file.see_blocks(long{length} * directory.rank, length, long{length} * directory.size);
    const std::string letters(2L * length * blocks, letter_of(directory.rank));
    const std::string expected = interleaved(directory.size, length, blocks);
    MPI_Request request = MPI_REQUEST_NULL;
    (is_collective ? MPI_File_iwrite_all : MPI_File_iwrite)(
        file, letters.data(), 1, type_from(MPI_Type_vector, blocks, length, 2 * length, MPI_BYTE), &request);
    CHECK(eventually([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(5)); // Leaves the library the processors.
        return directory.contents_now() == expected;
    }));
    meet();
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

TEST_CASE("a nonblocking collective read is served by aggregators that are away", "[files]") {
    const Directory directory;
    constexpr int blocks = 100'000;
    directory.fill(interleaved(directory.size, 4, blocks));
    const OpenFile file(directory, MPI_MODE_RDONLY, info_with({{"cb_buffer_size", "65536"}}));
    file.see_blocks(4L * directory.rank, 4, 4L * directory.size);
    std::string found(4L * blocks, '?');
    MPI_File_read_all_begin(file, found.data(), 4 * blocks, MPI_BYTE);
    finish_without(directory.rank < directory.size - 1,
                   [&] { MPI_File_read_all_end(file, found.data(), MPI_STATUS_IGNORE); });
    CHECK(difference(found, std::string(4L * blocks, letter_of(directory.rank))) == "none");
}

TEST_CASE("the shared pointer and atomic mode work while the other ranks are away", "[files]") {
    const Directory directory;
    const OpenFile file(directory);
    MPI_File_set_atomicity(file, GENERATE(0, 1));
    const bool is_last = directory.rank == directory.size - 1;
    finish_without(!is_last, [&] {
        for (int record = 0; record < 20; ++record)
            MPI_File_write_shared(file, is_last ? "x" : "y", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    });
    CHECK(directory.contents() == std::string(20, 'x') + std::string(20L * (directory.size - 1), 'y'));
}
