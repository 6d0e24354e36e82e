// Reading and writing. property_test.cpp has the explicit offsets and the individual pointer in all their forms.
#include "files.hpp"

#include <algorithm>
#include <thread>

#include <fcntl.h>
#include <unistd.h>

namespace {

/// Checks that `text` is `records` blocks of `length` like letters for each rank, in any order.
void check_records(const std::string& text, int ranks, int length, int records) {
    std::vector<std::string> found;
    for (std::size_t start = 0; start < text.size(); start += length)
        found.push_back(text.substr(start, length));
    std::ranges::sort(found);
    CHECK(difference(std::accumulate(found.begin(), found.end(), std::string()),
                     interleaved(ranks, length * records)) == "none");
    CHECK(std::ranges::all_of(found, [](auto& record) { return record == std::string(record.size(), record[0]); }));
}

/// Writes `letter` all over a view that others write too, and checks that each read sees just one write.
void overwrite_atomically(const OpenFile& file, char letter) {
    constexpr int bytes = 3000;
    const std::string letters(bytes, letter);
    for (int round = 0; round < 12; ++round) {
        MPI_Request request = MPI_REQUEST_NULL;
        if (round % 2 == 0)
            MPI_File_write_at(file, 0, letters.data(), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
        else
            MPI_File_iwrite_at(file, 0, letters.data(), bytes, MPI_BYTE, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        std::string found(bytes, '?');
        MPI_File_read_at(file, 0, found.data(), bytes, MPI_BYTE, MPI_STATUS_IGNORE);
        if (found != std::string(bytes, found[0]) || found[0] == '?')
            throw std::runtime_error("a read has seen parts of two writes");
    }
}

} // namespace

TEST_CASE("accesses at the shared pointer neither overlap nor leave gaps") {
    const Directory directory;
    const OpenFile file(directory);
    constexpr int length = 7;
    constexpr int records = 50;
    const std::string letters(length, letter_of(directory.rank));
    std::vector<MPI_Request> requests(records / 2);
    for (MPI_Request& request : requests) {
        MPI_File_write_shared(file, letters.data(), length, MPI_CHAR, MPI_STATUS_IGNORE);
        MPI_File_iwrite_shared(file, letters.data(), length, MPI_CHAR, &request);
    }
    MPI_Waitall(records / 2, requests.data(), MPI_STATUSES_IGNORE);
    check_records(directory.contents(), directory.size, length, records);
    CHECK(file.shared_position() == MPI_Offset{directory.size} * length * records);
    CHECK(file.position() == 0);

    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    std::string own(std::size_t{length} * records, '?');
    for (std::size_t record = 0; record < records; record += 2) {
        MPI_File_read_shared(file, &own[record * length], length, MPI_CHAR, MPI_STATUS_IGNORE);
        MPI_File_iread_shared(file, &own[(record + 1) * length], length, MPI_CHAR, &requests[record / 2]);
    }
    MPI_Waitall(records / 2, requests.data(), MPI_STATUSES_IGNORE);
    std::string all(own.size() * directory.size, '?');
    MPI_Allgather(own.data(), length * records, MPI_CHAR, all.data(), length * records, MPI_CHAR, MPI_COMM_WORLD);
    check_records(all, directory.size, length, records);
}

TEST_CASE("ordered accesses go by rank, with any count, after what was written at the shared pointer before") {
    const Directory directory;
    const OpenFile file(directory);
    const std::string letters(directory.rank, letter_of(directory.rank));
    std::string staircase;
    for (int rank = 0; rank < directory.size; ++rank)
        staircase += std::string(rank, letter_of(rank));

    MPI_File_write_shared(file, "-", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_Status status;
    MPI_File_write_ordered(file, letters.data(), directory.rank, MPI_CHAR, &status);
    CHECK(count_in(status) == directory.rank);
    MPI_File_write_ordered_begin(file, letters.data(), directory.rank, MPI_CHAR);
    MPI_File_write_ordered_end(file, letters.data(), &status);
    CHECK(count_in(status) == directory.rank);
    CHECK(directory.contents() == std::string(directory.size, '-') + staircase + staircase);

    MPI_File_seek_shared(file, directory.size, MPI_SEEK_SET);
    std::string first(directory.rank, '?');
    std::string second = first;
    MPI_File_read_ordered(file, first.data(), directory.rank, MPI_CHAR, &status);
    MPI_File_read_ordered_begin(file, second.data(), directory.rank, MPI_CHAR);
    MPI_File_read_ordered_end(file, second.data(), &status);
    CHECK((first == letters && second == letters));
    CHECK(file.shared_position() == file.size());
}

TEST_CASE("a file has one split collective at a time") {
    const Directory directory;
    const OpenFile file(directory);
    file.return_errors();
    CHECK(class_of(MPI_File_write_all_end(file, "x", MPI_STATUS_IGNORE)) == MPI_ERR_IO);
    CHECK(MPI_File_write_at_all_begin(file, 0, "x", 1, MPI_CHAR) == MPI_SUCCESS);
    CHECK(class_of(MPI_File_write_at_all_begin(file, 1, "y", 1, MPI_CHAR)) == MPI_ERR_IO);
    CHECK(MPI_File_write_at_all_end(file, "x", MPI_STATUS_IGNORE) == MPI_SUCCESS);
    CHECK(directory.contents() == "x");
}

TEST_CASE("several nonblocking collectives are pending at once, and survive their types and their view") {
    const Directory directory;
    const OpenFile file(directory, create_mode, info_with({{"cb_buffer_size", "512"}}));
    constexpr int blocks = 100;
    file.see_blocks(4L * directory.rank, 4, 4L * directory.size);
    const std::string letters(8 * blocks, letter_of(directory.rank));
    std::array<MPI_Request, 4> requests{};
    for (MPI_Request& request : requests)
        MPI_File_iwrite_all(file, letters.data(), 1, type_from(MPI_Type_vector, blocks, 4, 8, MPI_BYTE), &request);
    CHECK(file.position() == 4 * 4 * blocks);
    file.see_blocks(0, 1, 1, info_with({{"cb_nodes", "1"}}));
    for (int index = 0; index < 4; ++index)
        MPI_Wait(&requests[(index + directory.rank) % 4], MPI_STATUS_IGNORE);
    CHECK(difference(directory.contents(), interleaved(directory.size, 4, 4 * blocks)) == "none");
}

TEST_CASE("a close completes the writes whose requests were freed") {
    const Directory directory;
    OpenFile file(directory);
    constexpr int bytes = 1 << 20;
    const std::string letters(bytes, letter_of(directory.rank));
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_File_iwrite_at(file, MPI_Offset{bytes} * directory.rank, letters.data(), bytes, MPI_BYTE, &request);
    MPI_Request_free(&request);
    file.close();
    CHECK(difference(directory.contents(), interleaved(directory.size, bytes)) == "none");
}

TEST_CASE("a rank with a bad argument gets its error, and keeps no other waiting") {
    const Directory directory;
    directory.fill(std::string(2L * directory.size, '.'));
    const OpenFile file(directory, create_mode, info_with({{"romio_cb_write", "enable"}}));
    file.return_errors();
    file.see_blocks(directory.rank, 1, directory.size);
    const std::string letters(2, letter_of(directory.rank));
    const bool is_wrong = directory.rank == 0; // And an aggregator.
    CHECK(class_of(MPI_File_write_at_all(file, is_wrong ? -1 : 0, letters.data(), 1, MPI_BYTE, MPI_STATUS_IGNORE)) ==
          (is_wrong ? MPI_ERR_ARG : MPI_SUCCESS));
    MPI_Request request = MPI_REQUEST_NULL;
    CHECK(class_of(MPI_File_iwrite_at_all(file, 1, letters.data(), 1, is_wrong ? MPI_DATATYPE_NULL : MPI_BYTE,
                                          &request)) == (is_wrong ? MPI_ERR_TYPE : MPI_SUCCESS));
    CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE) == MPI_SUCCESS);
    const std::string row = "." + interleaved(directory.size, 1).substr(1);
    CHECK(directory.contents() == row + row);

    MPI_File_set_view(file, 0, MPI_SHORT, MPI_SHORT, "native", MPI_INFO_NULL);
    CHECK(class_of(MPI_File_write_ordered(file, letters.data(), is_wrong ? 1 : 2, MPI_BYTE, MPI_STATUS_IGNORE)) ==
          (is_wrong ? MPI_ERR_TYPE : MPI_SUCCESS));
    CHECK(file.shared_position() == directory.size - 1);
    CHECK(class_of(MPI_File_write_at(file, INT64_MAX, letters.data(), 1, MPI_SHORT, MPI_STATUS_IGNORE)) == MPI_ERR_ARG);
}

TEST_CASE("a collective read of a few bytes over a petabyte skips the empty rounds") {
    const Directory directory;
    directory.fill(interleaved(directory.size, 1));
    const OpenFile file(directory, MPI_MODE_RDONLY, info_with({{"cb_buffer_size", "4096"}}));
    file.see_blocks(directory.rank, 1, MPI_Aint{1} << 48);
    std::string found(4, '?');
    MPI_Status status;
    MPI_File_read_all(file, found.data(), 4, MPI_BYTE, &status);
    CHECK(count_in(status) == 1);
    CHECK(found == letter_of(directory.rank) + std::string("???"));
}

TEST_CASE("what another writer puts in a view's holes meanwhile stays") {
    const Directory directory;
    const int length = GENERATE(1, 200, 3000);
    const bool is_collective = GENERATE(false, true);
    const int blocks = 60'000 / (length + 100);
    const MPI_Aint period = (length + 1L) * directory.size;
    directory.fill(std::string(period * blocks, '\0'));
    const OpenFile file(directory);
    file.see_blocks((length + 1L) * directory.rank, length, period);

    // Each hole is written just once, so a stale copy that is written back would lose it for good.
    std::atomic<bool> is_done = false;
    std::jthread other([&] {
        const int descriptor = open(directory.file.c_str(), O_WRONLY);
        for (int block = 0; block < blocks; ++block) {
            std::ignore = pwrite(descriptor, ".", 1, block * period + (length + 1L) * directory.rank + length);
            std::this_thread::yield();
        }
        close(descriptor);
        is_done = true;
    });
    const std::string letters(std::size_t(length) * blocks, letter_of(directory.rank));
    for (int all_are_done = false; !all_are_done;) {
        (is_collective ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, letters.data(), length * blocks, MPI_BYTE,
                                                                    MPI_STATUS_IGNORE);
        all_are_done = is_done;
        MPI_Allreduce(MPI_IN_PLACE, &all_are_done, 1, MPI_INT, MPI_LAND, MPI_COMM_WORLD);
    }
    CHECK(difference(directory.contents(), interleaved(directory.size, length, blocks, 1)) == "none");
}

TEST_CASE("in atomic mode a strided read sees all of a write or none") {
    const Directory directory;
    const OpenFile file(directory);
    int flag = true;
    MPI_File_get_atomicity(file, &flag);
    CHECK(!flag);
    MPI_File_set_atomicity(file, directory.rank + 1);
    MPI_File_get_atomicity(file, &flag);
    CHECK(flag);
    file.see_blocks(0, 10, 10'000); // A system call for each block.
    CHECK_NOTHROW(overwrite_atomically(file, letter_of(directory.rank)));
}

TEST_CASE("a pending access stays nonatomic when atomic mode begins") {
    const Directory directory;
    const OpenFile file(directory, create_mode, info_with({{"cb_buffer_size", "4096"}}));
    constexpr int rows = 3000;
    // Rank 0 writes two columns one after the other, which it does by itself once the others' two phases are over.
    const int width = directory.size + 1;
    if (directory.rank == 0)
        MPI_File_set_view(file, 0, MPI_BYTE, resized(type_from(MPI_Type_vector, rows, 1, width, MPI_BYTE), 1), "native",
                          MPI_INFO_NULL);
    else
        file.see_blocks(directory.rank + 1, 1, width);
    const std::string letters(directory.rank == 0 ? 2 * rows : rows, letter_of(directory.rank));
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_File_iwrite_all(file, letters.data(), static_cast<int>(letters.size()), MPI_BYTE, &request);
    MPI_File_set_atomicity(file, true);
    for (int is_done = false; !is_done; MPI_Test(&request, &is_done, MPI_STATUS_IGNORE))
        MPI_File_write_at(file, 0, letters.data(), 1, MPI_BYTE, MPI_STATUS_IGNORE);
    std::string expected;
    for (int row = 0; row < rows; ++row)
        expected += 'a' + interleaved(directory.size, 1);
    CHECK(difference(directory.contents(), expected) == "none");
}

TEST_CASE("threads share a file, its pointers and its atomic mode", "[.threads]") {
    const Directory directory;
    const OpenFile file(directory);
    const auto in_threads = [](const auto& work) {
        const std::array<std::jthread, 3> threads{std::jthread(work, 0), std::jthread(work, 1), std::jthread(work, 2)};
    };
    const std::string letters(5, letter_of(directory.rank));
    in_threads([&](int /*thread*/) {
        for (int round = 0; round < 20; ++round) {
            MPI_Request request = MPI_REQUEST_NULL;
            MPI_File_iwrite_shared(file, letters.data(), 5, MPI_CHAR, &request);
            MPI_File_write_shared(file, letters.data(), 5, MPI_CHAR, MPI_STATUS_IGNORE);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    });
    check_records(directory.contents(), directory.size, 5, 3 * 2 * 20);

    MPI_File_set_atomicity(file, true);
    file.see_blocks(0, 10, 10'000);
    in_threads([&](int thread) { overwrite_atomically(file, letter_of(3 * directory.rank + thread)); });
}

TEST_CASE("one call moves more than 2 GiB", "[.large]") {
    const Directory directory;
    const OpenFile file(directory);
    constexpr MPI_Count bytes = (MPI_Count{1} << 31) + 4099;
    const bool is_strided = GENERATE(false, true);
    // Rank 0 has all the data, and the others one byte that makes the ranges interleave.
    const MPI_Count count = directory.rank == 0 ? bytes : is_strided ? 1 : 0;
    if (is_strided)
        file.see_blocks(directory.rank == 0 ? 0 : 1000 + directory.rank, 1000, 1024);
    std::vector<char> data(count);
    const auto mark_of = [](MPI_Count index) { return static_cast<char>(index % 251 + 1); };
    for (MPI_Count index = count - 1; index >= 0; index -= 4093)
        data[index] = mark_of(index);
    MPI_Status status;
    MPI_File_write_at_all_c(file, 0, data.data(), count, MPI_BYTE, &status);
    CHECK(count_in(status) == count);
    MPI_File_sync(file);
    CHECK(file.size() == (is_strided ? bytes / 1000 * 1024 + bytes % 1000 : bytes));

    data.assign(data.size(), static_cast<char>(-1));
    MPI_File_read_at_all_c(file, 0, data.data(), count, MPI_BYTE, &status);
    CHECK(count_in(status) == count);
    MPI_Count wrong = 0;
    for (MPI_Count index = count - 1; index >= 0; index -= 4093)
        wrong += data[index] != mark_of(index) || (index > 0 && data[index - 1] != 0);
    CHECK(wrong == 0);
}
