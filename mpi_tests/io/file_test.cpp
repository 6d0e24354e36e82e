// Opening, closing and managing files.
#include "files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace {

/// The code of an open that is expected to fail.
int failed_open(const std::string& name, int amode) {
    MPI_File file = MPI_FILE_NULL;
    const int code = MPI_File_open(MPI_COMM_WORLD, name.c_str(), amode, MPI_INFO_NULL, &file);
    CHECK(file == MPI_FILE_NULL);
    return code;
}

struct {
    int calls = 0;
    MPI_File file = MPI_FILE_NULL;
    int error_class = MPI_SUCCESS;
} handled;

void note_error(MPI_File* file, int* code, ...) {
    handled = {handled.calls + 1, *file, class_of(*code)};
}

} // namespace

TEST_CASE("a failed open returns on every rank, with the path and the system's reason") {
    const Directory directory;
    const int code = failed_open(directory.file, MPI_MODE_RDONLY);
    CHECK(class_of(code) == MPI_ERR_NO_SUCH_FILE);
    CHECK(says(code, "'" + directory.file + "': No such file or directory"));
    CHECK(class_of(failed_open(directory.file + "/below", create_mode)) == MPI_ERR_NO_SUCH_FILE);
    CHECK(class_of(failed_open(directory.path, MPI_MODE_RDONLY)) == MPI_ERR_BAD_FILE);
    CHECK(class_of(failed_open(directory.path + "/" + std::string(300, 'x'), create_mode)) == MPI_ERR_BAD_FILE);
    CHECK(class_of(MPI_File_delete(directory.file.c_str(), MPI_INFO_NULL)) == MPI_ERR_NO_SUCH_FILE);
    CHECK(directory.names().empty());
}

TEST_CASE("an open that fails on one rank fails on all, and names that rank") {
    const Directory directory;
    if (directory.size == 1)
        return;
    directory.fill("");
    const int last = directory.size - 1;
    const int code = failed_open(directory.file + (directory.rank == last ? ".missing" : ""), MPI_MODE_RDONLY);
    CHECK(class_of(code) == MPI_ERR_NO_SUCH_FILE);
    CHECK(says(code, "at rank " + std::to_string(last)));
    CHECK(class_of(failed_open(directory.file, directory.rank == last ? MPI_MODE_RDWR : MPI_MODE_RDONLY)) ==
          MPI_ERR_NOT_SAME);
    MPI_File file = MPI_FILE_NULL;
    const char* name = directory.rank == last ? nullptr : directory.file.c_str();
    CHECK(class_of(MPI_File_open(MPI_COMM_WORLD, name, MPI_MODE_RDONLY, MPI_INFO_NULL, &file)) == MPI_ERR_ARG);
}

TEST_CASE("access modes that contradict each other are refused, and create nothing") {
    const Directory directory;
    const int amode =
        GENERATE(as<int>(), MPI_MODE_CREATE, create_mode | MPI_MODE_WRONLY, MPI_MODE_CREATE | MPI_MODE_RDONLY,
                 MPI_MODE_EXCL | MPI_MODE_RDONLY, create_mode | MPI_MODE_SEQUENTIAL, create_mode | MPI_MODE_NOCHECK);
    CHECK(class_of(failed_open(directory.file, amode)) == MPI_ERR_AMODE);
    CHECK(directory.names().empty());
}

TEST_CASE("MPI_MODE_EXCL succeeds on all ranks for a new file, and on none for an old one") {
    const Directory directory;
    OpenFile(directory, create_mode | MPI_MODE_EXCL).close();
    directory.fill("kept");
    CHECK(class_of(failed_open(directory.file, create_mode | MPI_MODE_EXCL)) == MPI_ERR_FILE_EXISTS);
    OpenFile(directory, MPI_MODE_CREATE | MPI_MODE_WRONLY).close();
    CHECK(directory.contents() == "kept");
}

TEST_CASE("MPI_MODE_APPEND starts both pointers at the end, and leaves explicit offsets alone") {
    const Directory directory;
    directory.fill("12345");
    const OpenFile file(directory, MPI_MODE_WRONLY | MPI_MODE_APPEND);
    CHECK(file.position() == 5);
    CHECK(file.shared_position() == 5);
    const char letter = letter_of(directory.rank);
    MPI_File_write_ordered(file, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE);
    MPI_File_write_at(file, 1, "-", 1, MPI_CHAR, MPI_STATUS_IGNORE);
    CHECK(directory.contents() == "1-345" + interleaved(directory.size, 1));
}

TEST_CASE("MPI_MODE_DELETE_ON_CLOSE deletes the file at its close, wherever the working directory is by then") {
    const Directory directory;
    const std::filesystem::path old = std::filesystem::current_path();
    std::filesystem::current_path(directory.path);
    MPI_File file = MPI_FILE_NULL;
    CHECK(MPI_File_open(MPI_COMM_WORLD, "data", create_mode | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file) == 0);
    std::filesystem::current_path(old);
    CHECK(directory.names() == std::set<std::string>{"data"});
    CHECK(MPI_File_close(&file) == MPI_SUCCESS);
    CHECK(file == MPI_FILE_NULL);
    CHECK(directory.names().empty());
}

TEST_CASE("a colon is part of the path unless it ends a known prefix") {
    const Directory directory;
    const std::filesystem::path old = std::filesystem::current_path();
    std::filesystem::current_path(directory.path);
    for (const char* name : {"run:1", "ufs:a", "NFS:b", "lustre:12:30", "./ufs:c", "ufs:gone"}) {
        MPI_File file = MPI_FILE_NULL;
        CHECK(MPI_File_open(MPI_COMM_WORLD, name, create_mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
        MPI_File_close(&file);
    }
    if (directory.rank == 0)
        CHECK(MPI_File_delete("xfs:gone", MPI_INFO_NULL) == MPI_SUCCESS);
    std::filesystem::current_path(old);
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(directory.names() == std::set<std::string>{"run:1", "a", "b", "12:30", "ufs:c"});
}

TEST_CASE("no call makes a side file or takes a file lock") {
    const Directory directory;
    directory.fill("");
    const int locked = open(directory.file.c_str(), O_RDWR);
    struct flock everything{};
    everything.l_type = F_WRLCK;
    if (directory.rank == 0) // Any lock of the library's would now wait for ever.
        REQUIRE(fcntl(locked, F_OFD_SETLK, &everything) == 0);
    const OpenFile file(directory);
    const std::string letters(400, letter_of(directory.rank));
    for (const int atomic : {0, 1}) {
        MPI_File_set_atomicity(file, atomic);
        file.see_blocks(0, 4, 8);
        MPI_File_write_shared(file, letters.data(), 400, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_write_ordered(file, letters.data(), 400, MPI_BYTE, MPI_STATUS_IGNORE);
        MPI_File_write_all(file, letters.data(), 400, MPI_BYTE, MPI_STATUS_IGNORE);
    }
    CHECK(directory.names() == std::set<std::string>{"data"});
    MPI_File_sync(file);
    close(locked);
}

TEST_CASE("MPI_File_set_size cuts and extends, and MPI_File_preallocate only extends") {
    const Directory directory;
    directory.fill("123456");
    const OpenFile file(directory);
    MPI_File_seek(file, 5, MPI_SEEK_SET);
    MPI_File_set_size(file, 3);
    CHECK(file.size() == 3);
    CHECK(file.position() == 5);
    MPI_File_preallocate(file, 0);
    MPI_File_preallocate(file, 2);
    CHECK(directory.contents() == "123");
    MPI_File_preallocate(file, 4);
    CHECK(file.size() == 4);
    MPI_File_set_size(file, 5);
    CHECK(directory.contents() == std::string("123\0\0", 5));

    file.return_errors();
    CHECK(class_of(MPI_File_set_size(file, directory.rank == 0 ? -1 : 0)) == MPI_ERR_ARG);
    if (directory.size > 1)
        CHECK(class_of(MPI_File_set_size(file, directory.rank)) == MPI_ERR_NOT_SAME);
    CHECK(file.size() == 5);
}

TEST_CASE("the access mode is enforced") {
    const Directory directory;
    directory.fill("x");
    char letter = 'y';
    const OpenFile reading(directory, MPI_MODE_RDONLY);
    reading.return_errors();
    CHECK(class_of(MPI_File_write(reading, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE)) == MPI_ERR_READ_ONLY);
    CHECK(class_of(MPI_File_set_size(reading, 0)) == MPI_ERR_READ_ONLY);
    CHECK(MPI_File_sync(reading) == MPI_SUCCESS);
    CHECK(reading.position() == 0);

    const OpenFile writing(directory, MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL);
    writing.return_errors();
    int amode = 0;
    MPI_File_get_amode(writing, &amode);
    CHECK(amode == (MPI_MODE_WRONLY | MPI_MODE_SEQUENTIAL));
    CHECK(class_of(MPI_File_read_shared(writing, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE)) == MPI_ERR_ACCESS);
    CHECK(class_of(MPI_File_write(writing, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE)) == MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(class_of(MPI_File_seek_shared(writing, 0, MPI_SEEK_SET)) == MPI_ERR_UNSUPPORTED_OPERATION);
    CHECK(directory.contents() == "x");
}

TEST_CASE("hints are reported, bad ones are ignored, and rank 0's hold for all") {
    const Directory directory;
    const OwnedInfo hints = info_with({{"cb_buffer_size", directory.rank == 0 ? " 65536 " : "1"},
                                       {"cb_nodes", "1"},
                                       {"romio_cb_write", "ENABLE"},
                                       {"romio_cb_read", "perhaps"},
                                       {"striping_unit", "1M"},
                                       {"access_style", "read_once, random"},
                                       {"file_perm", "0600"},
                                       {"colour", "blue"}});
    const OpenFile file(directory, create_mode, hints);
    CHECK(file.hint("cb_buffer_size") == "65536");
    CHECK(file.hint("cb_nodes") == "1");
    CHECK(file.hint("romio_cb_write") == "enable");
    CHECK(file.hint("romio_cb_read") == "automatic");
    CHECK(file.hint("striping_unit") == "1048576");
    CHECK(file.hint("access_style") == "random,read_once");
    CHECK(file.hint("filename") == directory.file);
    CHECK(file.hint("colour") == "(none)");
    CHECK(std::filesystem::status(directory.file).permissions() == std::filesystem::perms(0600));

    MPI_File_set_info(file, info_with({{"cb_nodes", "1000"}, {"cb_buffer_size", "-4"}}));
    CHECK(file.hint("cb_nodes") == std::to_string(directory.size));
    CHECK(file.hint("cb_buffer_size") == "65536");
    file.see_blocks(0, 1, 1, info_with({{"collective_buffering", "false"}}));
    CHECK(file.hint("romio_cb_write") == "disable");
    CHECK(file.hint("collective_buffering") == "false");
}

TEST_CASE("a file inherits the handler of MPI_FILE_NULL, which also gets the errors that have no file") {
    const Directory directory;
    MPI_Errhandler handler = MPI_ERRHANDLER_NULL;
    MPI_File_get_errhandler(MPI_FILE_NULL, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_File_create_errhandler(note_error, &handler);
    MPI_File_set_errhandler(MPI_FILE_NULL, handler);
    handled = {};

    failed_open(directory.file, MPI_MODE_RDONLY);
    CHECK((handled.calls == 1 && handled.file == MPI_FILE_NULL && handled.error_class == MPI_ERR_NO_SUCH_FILE));
    MPI_File_sync(MPI_FILE_NULL);
    CHECK((handled.calls == 2 && handled.error_class == MPI_ERR_FILE));

    MPI_File file = MPI_FILE_NULL;
    MPI_File_open(MPI_COMM_WORLD, directory.file.c_str(), create_mode, MPI_INFO_NULL, &file);
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_RETURN);
    MPI_File_seek(file, -1, MPI_SEEK_SET);
    CHECK((handled.calls == 3 && handled.file == file && handled.error_class == MPI_ERR_ARG));
    MPI_File_call_errhandler(file, MPI_ERR_QUOTA);
    CHECK((handled.calls == 4 && handled.error_class == MPI_ERR_QUOTA));
    CHECK(MPI_File_fromint(MPI_File_toint(file)) == file);
    MPI_File_close(&file);

    const ReturningErrors returning;
    CHECK(class_of(MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler)) == MPI_ERR_ERRHANDLER);
    MPI_Errhandler_free(&handler);
}

TEST_CASE("a file of a session's communicator outlives that communicator, and has its group") {
    const Directory directory;
    MPI_Session session = MPI_SESSION_NULL;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    {
        OwnedGroup all;
        MPI_Group_from_session_pset(session, "mpi://WORLD", all.out());
        MPI_Comm comm = MPI_COMM_NULL;
        MPI_Comm_create_from_group(all, "files", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
        MPI_File file = MPI_FILE_NULL;
        REQUIRE(MPI_File_open(comm, directory.file.c_str(), create_mode, MPI_INFO_NULL, &file) == MPI_SUCCESS);
        MPI_Comm_free(&comm);
        OwnedGroup group;
        MPI_File_get_group(file, group.out());
        CHECK(ranks_in(all, group) == ranks_below(directory.size));
        const char letter = letter_of(directory.rank);
        CHECK(MPI_File_write_ordered(file, &letter, 1, MPI_CHAR, MPI_STATUS_IGNORE) == MPI_SUCCESS);
        MPI_File_close(&file);
    }
    MPI_Session_finalize(&session);
    CHECK(directory.contents() == interleaved(directory.size, 1));
}

TEST_CASE("files that are opened and closed leave no descriptor and no thread behind") {
    const Directory directory;
    const auto entries_of = [](const char* folder) {
        return std::distance(std::filesystem::directory_iterator(folder), {});
    };
    const auto use = [&] {
        const OpenFile file(directory);
        MPI_File_write_ordered_begin(file, "x", 1, MPI_CHAR);
        MPI_File_write_ordered_end(file, "x", MPI_STATUS_IGNORE);
        failed_open(directory.file + (directory.rank == directory.size - 1 ? ".missing" : ""), MPI_MODE_RDONLY);
    };
    use();
    const auto descriptors = entries_of("/proc/self/fd");
    const auto threads = entries_of("/proc/self/task");
    for (int round = 0; round < 30; ++round)
        use();
    // A network may still make a connection, and the kernel may still list the last thread that has ended.
    CHECK(entries_of("/proc/self/fd") < descriptors + 15);
    CHECK(entries_of("/proc/self/task") < threads + 15);
}
