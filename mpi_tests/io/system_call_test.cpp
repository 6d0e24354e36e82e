// Which system calls an access makes, and what becomes of it when they fail.
#include "files.hpp"
#include "support/seccomp.hpp"
#include "system_calls.hpp"

#include <algorithm>

namespace {

int sum_over_ranks(int value, MPI_Comm comm = MPI_COMM_WORLD) {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_INT, MPI_SUM, comm);
    return value;
}

/// A file in which the ranks have interleaved blocks.
struct Blocks {
    explicit Blocks(int block_bytes, int block_count, int gap_bytes = 0, MPI_Info info = MPI_INFO_NULL)
        : length(block_bytes), count(block_count), gap(gap_bytes), file(directory, create_mode, info) {
        file.return_errors();
        file.see_blocks(long{length + gap} * directory.rank, length, long{length + gap} * directory.size);
    }

    int write(bool collectively, bool blocking = true) const {
        const std::string letters(bytes(), letter_of(directory.rank));
        if (blocking)
            return (collectively ? MPI_File_write_at_all : MPI_File_write_at)(file, 0, letters.data(), bytes(),
                                                                              MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_Request request = MPI_REQUEST_NULL;
        (collectively ? MPI_File_iwrite_at_all : MPI_File_iwrite_at)(file, 0, letters.data(), bytes(), MPI_BYTE,
                                                                     &request);
        return MPI_Wait(&request, MPI_STATUS_IGNORE);
    }

    /// If that succeeds, it checks the data.
    int read(bool collectively) const {
        std::string found(bytes(), '?');
        const int code = (collectively ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, found.data(), bytes(),
                                                                                  MPI_BYTE, MPI_STATUS_IGNORE);
        if (code == MPI_SUCCESS)
            CHECK(difference(found, std::string(bytes(), letter_of(directory.rank))) == "none");
        return code;
    }

    int bytes() const { return length * count; }
    std::string expected() const { return interleaved(directory.size, length, count, gap); }
    void fill_with_dots() const { directory.fill(std::string(expected().size(), '.')); }

    const int length;
    const int count;
    const int gap;
    const Directory directory;
    OpenFile file;
};

} // namespace

TEST_CASE("aggregators write interleaved blocks in windows that are aligned to the stripes") {
    const OwnedInfo hints = info_with(
        {{"cb_nodes", "2"}, {"cb_buffer_size", "25000"}, {"striping_unit", "6000"}, {"romio_cb_write", "enable"}});
    const Blocks blocks(100, 3000, 0, hints);
    const SystemCalls calls(blocks.directory.file);
    CHECK(blocks.write(true) == MPI_SUCCESS);
    CHECK(sum_over_ranks(!calls.transfers.empty()) == std::min(2, blocks.directory.size));
    for (const auto& [offset, bytes] : calls.transfers) {
        CHECK(offset % 6000 == 0);
        CHECK((bytes == 24'000 || offset == calls.transfers.back().offset));
    }
    CHECK(difference(blocks.directory.contents(), blocks.expected()) == "none");
}

TEST_CASE("each host gets an aggregator before any gets two") {
    OwnedComm host;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, host.out());
    const std::string hosts = std::to_string(sum_over_ranks(rank_in(host) == 0));
    const bool by_list = GENERATE(false, true);
    const Blocks blocks(100, 3000, 0,
                        by_list ? info_with({{"cb_config_list", "*:1"}}) : info_with({{"cb_nodes", hosts.c_str()}}));
    const SystemCalls calls(blocks.directory.file);
    CHECK(blocks.write(true) == MPI_SUCCESS);
    CHECK(sum_over_ranks(!calls.transfers.empty(), host) == 1);
    CHECK(blocks.file.hint("cb_nodes") == hosts);
}

TEST_CASE("ranks whose ranges do not interleave write for themselves") {
    const Blocks blocks(1000, 1, 0, info_with({{"cb_nodes", "1"}}));
    const SystemCalls calls(blocks.directory.file);
    CHECK(blocks.write(true) == MPI_SUCCESS);
    REQUIRE(calls.transfers.size() == 1);
    CHECK(calls.transfers[0].offset == 1000L * blocks.directory.rank);
}

TEST_CASE("an independent access takes many runs in one system call") {
    const Directory directory(MPI_COMM_SELF);
    const OpenFile file(directory);
    const SystemCalls calls(directory.file);
    const int run = GENERATE(8, 2048);
    const std::string letters = interleaved(2, run, 400);
    MPI_File_write(file, letters.data(), 1, type_from(MPI_Type_vector, 400, run, 2 * run, MPI_BYTE), MPI_STATUS_IGNORE);
    CHECK(calls.transfers.size() == 1);
    CHECK(difference(directory.contents(), interleaved(1, 400 * run)) == "none");

    file.see_blocks(0, 1, 8);
    std::string found(400, '?');
    MPI_File_read(file, found.data(), 400, MPI_BYTE, MPI_STATUS_IGNORE);
    CHECK(calls.transfers.size() == 2);
    CHECK(found == interleaved(1, 400));
}

TEST_CASE("short and interrupted system calls are continued") {
    const bool collectively = GENERATE(false, true);
    const Blocks blocks(300, 40, GENERATE(0, 5));
    blocks.fill_with_dots();
    SystemCalls calls(blocks.directory.file);
    calls.most_bytes = 77;
    calls.interrupts = true;
    CHECK(blocks.write(collectively) == MPI_SUCCESS);
    CHECK(MPI_File_sync(blocks.file) == MPI_SUCCESS);
    CHECK(difference(blocks.directory.contents(), blocks.expected()) == "none");
    CHECK(blocks.read(collectively) == MPI_SUCCESS);
    CHECK(sum_over_ranks(calls.calls) > 0);
}

TEST_CASE("an aggregator's error reaches every rank, and the file stays usable") {
    const Blocks blocks(100, 3000, 0, info_with({{"cb_buffer_size", "20000"}, {"cb_nodes", "2"}}));
    const auto [reason, error_class, words] =
        GENERATE(table<int, int, std::string>({{EIO, MPI_ERR_IO, "Input/output error"},
                                               {ENOSPC, MPI_ERR_NO_SPACE, "No space"},
                                               {EDQUOT, MPI_ERR_QUOTA, "Disk quota"}}));
    SystemCalls calls(blocks.directory.file);
    calls.bad_offset = 200'001;
    calls.transfer_error = reason;
    for (const bool blocking : {true, false}) {
        const int code = blocks.write(true, blocking);
        CHECK(class_of(code) == error_class);
        CHECK(says(code, "offset 200001 of '" + blocks.directory.file + "': " + words));
    }
    calls.bad_offset = -1;
    CHECK(blocks.write(true) == MPI_SUCCESS);
    calls.bad_offset = 200'001;
    CHECK(class_of(blocks.read(true)) == error_class);
    calls.bad_offset = -1;
    CHECK(blocks.read(true) == MPI_SUCCESS);
}

TEST_CASE("an independent access fails alone, and gives up the lock of atomic mode") {
    const Blocks blocks(100, 1);
    MPI_File_set_atomicity(blocks.file, GENERATE(0, 1));
    SystemCalls calls(blocks.directory.file);
    calls.bad_offset = 50;
    calls.transfer_error = EIO;
    for (const bool collectively : {false, true})
        for (const bool blocking : {true, false})
            CHECK(class_of(blocks.write(collectively, blocking)) ==
                  (blocks.directory.rank == 0 ? MPI_ERR_IO : MPI_SUCCESS));
}

TEST_CASE("a sync reaches the storage from each rank that has written") {
    const Blocks blocks(100, 3000, GENERATE(0, 5));
    const SystemCalls calls(blocks.directory.file);
    MPI_File_sync(blocks.file); // For what an earlier handle may have written.
    CHECK(calls.syncs == 1);
    for (int round = 1; round <= 2; ++round) {
        blocks.write(true);
        CHECK(MPI_File_sync(blocks.file) == MPI_SUCCESS);
        CHECK(calls.syncs == 1 + (calls.transfers.empty() ? 0 : round));
    }
}

TEST_CASE("an error that shows only when one rank syncs or closes reaches every rank") {
    Blocks blocks(100, 100);
    SystemCalls calls(blocks.directory.file);
    blocks.write(false);
    if (blocks.directory.rank == blocks.directory.size - 1) {
        calls.sync_error = ENOSPC;
        calls.close_error = EDQUOT;
    }
    CHECK(class_of(MPI_File_sync(blocks.file)) == MPI_ERR_NO_SPACE);
    const int code = blocks.file.close();
    CHECK(class_of(code) == MPI_ERR_QUOTA);
    CHECK(says(code, "cannot close '" + blocks.directory.file));
    CHECK(blocks.file == MPI_FILE_NULL);
}

TEST_CASE("the error of a write whose request was freed comes from the next sync, once") {
    const Blocks blocks(100, 1);
    SystemCalls calls(blocks.directory.file);
    calls.bad_offset = 0;
    calls.transfer_error = EIO;
    MPI_Request request = MPI_REQUEST_NULL;
    {
        const std::lock_guard held(calls.mutex); // Keeps the write pending.
        MPI_File_iwrite(blocks.file, "x", 1, MPI_BYTE, &request);
        CHECK(MPI_Request_free(&request) == MPI_SUCCESS);
    }
    CHECK(class_of(MPI_File_sync(blocks.file)) == MPI_ERR_IO);
    CHECK(MPI_File_sync(blocks.file) == MPI_SUCCESS);
}

TEST_CASE("pending two-phase writes take turns, so that their buffers do not add up") {
    const Blocks blocks(10, 300, 0,
                        info_with({{"cb_nodes", "1"}, {"cb_buffer_size", "1000"}, {"romio_cb_write", "enable"}}));
    const SystemCalls calls(blocks.directory.file);
    const std::string letters(blocks.bytes(), 'x');
    std::array<MPI_Request, 5> requests{};
    for (MPI_Request& request : requests)
        MPI_File_iwrite_all(blocks.file, letters.data(), blocks.bytes(), MPI_BYTE, &request);
    MPI_Waitall(5, requests.data(), MPI_STATUSES_IGNORE);
    CHECK((blocks.directory.rank != 0 || calls.transfers.size() >= 15));
    CHECK(std::ranges::is_sorted(calls.transfers, {}, &SystemCalls::Transfer::offset));
}

// test_file_systems.py runs the rest.

TEST_CASE("a full disk is an error on every rank that loses data", "[.full]") {
    const bool collectively = GENERATE(false, true);
    const bool blocking = GENERATE(false, true);
    const Blocks blocks(500, 40'000, GENERATE(0, 12));
    const int code = blocks.write(collectively, blocking);
    CHECK(class_of(code) == MPI_ERR_NO_SPACE);
    CHECK(says(code, blocks.directory.file + "': No space left on device"));
    CHECK(class_of(MPI_File_preallocate(blocks.file, 1 << 30)) == MPI_ERR_NO_SPACE);
    CHECK(MPI_File_set_size(blocks.file, 0) == MPI_SUCCESS);
}

TEST_CASE("short runs with holes share their system calls", "[.local]") {
    const bool collectively = GENERATE(false, true);
    const Blocks blocks(50, 4000, 3);
    blocks.fill_with_dots();
    const SystemCalls calls(blocks.directory.file);
    CHECK(blocks.write(collectively) == MPI_SUCCESS);
    CHECK(calls.transfers.size() < 40);
    CHECK(difference(blocks.directory.contents(), blocks.expected()) == "none");
}

TEST_CASE("short runs with holes are written where the kernel refuses to scatter them", "[.forbidden]") {
    forbid_system_call(SYS_process_vm_readv);
    const Blocks blocks(50, 4000, 3);
    blocks.fill_with_dots();
    CHECK(blocks.write(false) == MPI_SUCCESS);
    CHECK(difference(blocks.directory.contents(), blocks.expected()) == "none");
}

TEST_CASE("ranks that wait for slow storage are not taken for deadlocked", "[.slow storage]") {
    const Blocks blocks(100, 10);
    SystemCalls calls(blocks.directory.file);
    calls.delay = std::chrono::seconds(5);
    CHECK(blocks.write(true, /*blocking=*/false) == MPI_SUCCESS);
}

TEST_CASE("a split write is never ended", "[.unended]") {
    MPI_File file = MPI_FILE_NULL;
    REQUIRE(MPI_File_open(MPI_COMM_WORLD, "unended", create_mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
    MPI_File_set_view(file, 8L * rank_in(), MPI_BYTE, resized(MPI_INT64_T, 8L * size_of()), "native", MPI_INFO_NULL);
    static const std::string letters(8'000'000, letter_of(rank_in()));
    MPI_File_write_all_begin(file, letters.data(), 8'000'000, MPI_BYTE);
}

TEST_CASE("rank 0 alone writes collectively", "[.deadlock]") {
    const Blocks blocks(100, 10);
    if (blocks.directory.rank == 0)
        blocks.write(true);
}
