/// What the tests of MPI-IO share. They look at files with plain system calls, and never through MPI.
#pragma once

#include "support/handles.hpp"
#include "support/mpi_test.hpp"

#include <climits>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>

constexpr int create_mode = MPI_MODE_CREATE | MPI_MODE_RDWR;

/// An empty directory for a scope, within $TEST_DIRECTORY or else the temporary one. All its functions that change
/// something are collective.
class Directory {
public:
    explicit Directory(MPI_Comm members = MPI_COMM_WORLD) : comm(members) {
        std::string name(PATH_MAX, '\0');
        if (rank == 0) {
            const char* chosen = std::getenv("TEST_DIRECTORY");
            name = (chosen ? chosen : std::filesystem::temp_directory_path()) / std::filesystem::path("io-XXXXXX");
            REQUIRE(mkdtemp(name.data()));
            name.resize(PATH_MAX);
        }
        MPI_Bcast(name.data(), PATH_MAX, MPI_CHAR, 0, comm);
        path = name.substr(0, name.find('\0'));
        file = path + "/data";
    }
    ~Directory() {
        if (std::uncaught_exceptions() == 0)
            MPI_Barrier(comm);
        if (std::error_code ignored; rank == 0)
            std::filesystem::remove_all(path, ignored);
    }
    Directory(const Directory&) = delete;
    Directory& operator=(const Directory&) = delete;

    void fill(const std::string& bytes) const {
        MPI_Barrier(comm);
        if (rank == 0)
            std::ofstream(file) << bytes;
        MPI_Barrier(comm);
    }

    std::string contents_now() const {
        std::ostringstream bytes;
        bytes << std::ifstream(file).rdbuf();
        return bytes.str();
    }

    /// What the file holds once all ranks have come here. Collective.
    std::string contents() const {
        MPI_Barrier(comm);
        std::string bytes = contents_now();
        MPI_Barrier(comm);
        return bytes;
    }

    std::set<std::string> names() const {
        std::set<std::string> found;
        for (const auto& entry : std::filesystem::directory_iterator(path))
            found.insert(entry.path().filename());
        return found;
    }

    const MPI_Comm comm; // NOLINT(misc-misplaced-const)
    const int rank = rank_in(comm);
    const int size = size_of(comm);
    std::string path;
    std::string file;
};

/// Errors are fatal unless a case says otherwise, as on communicators.
class OpenFile {
public:
    explicit OpenFile(const Directory& directory, int amode = create_mode, MPI_Info info = MPI_INFO_NULL) {
        const int code = MPI_File_open(directory.comm, directory.file.c_str(), amode, info, &handle_);
        INFO(message_of(code));
        REQUIRE(code == MPI_SUCCESS);
        MPI_File_set_errhandler(handle_, MPI_ERRORS_ARE_FATAL);
    }
    ~OpenFile() {
        if (handle_ != MPI_FILE_NULL && std::uncaught_exceptions() == 0)
            close();
    }
    OpenFile(const OpenFile&) = delete;
    OpenFile& operator=(const OpenFile&) = delete;
    operator MPI_File() const { return handle_; }

    void return_errors() const { MPI_File_set_errhandler(handle_, MPI_ERRORS_RETURN); }
    int close() { return MPI_File_close(&handle_); }

    MPI_Offset position() const { return query(MPI_File_get_position); }
    MPI_Offset shared_position() const { return query(MPI_File_get_position_shared); }
    MPI_Offset size() const { return query(MPI_File_get_size); }

    std::string hint(const char* key) const {
        OwnedInfo used;
        MPI_File_get_info(handle_, used.out());
        return value_in(used, key);
    }

    /// A view of `length` bytes in every `period`, from `start` on.
    void see_blocks(MPI_Offset start, int length, MPI_Aint period, MPI_Info info = MPI_INFO_NULL) const;

private:
    MPI_Offset query(int (*function)(MPI_File, MPI_Offset*)) const {
        MPI_Offset value = -1;
        function(handle_, &value);
        return value;
    }

    MPI_File handle_ = MPI_FILE_NULL;
};

struct OwnedType : Owned<MPI_Datatype, MPI_Type_free> {
    OwnedType() : Owned(MPI_DATATYPE_NULL) {}
};

/// The committed result of a constructor, whose last argument is left out here.
OwnedType type_from(auto constructor, auto... arguments) {
    OwnedType type;
    constructor(arguments..., type.out());
    MPI_Type_commit(type.out());
    return type;
}

inline OwnedType resized(MPI_Datatype type, MPI_Aint extent) {
    return type_from(MPI_Type_create_resized, type, 0, extent);
}

inline void OpenFile::see_blocks(MPI_Offset start, int length, MPI_Aint period, MPI_Info info) const {
    MPI_File_set_view(handle_, start, MPI_BYTE, resized(type_from(MPI_Type_contiguous, length, MPI_BYTE), period),
                      "native", info);
}

inline MPI_Count count_in(const MPI_Status& status, MPI_Datatype type = MPI_BYTE) {
    MPI_Count count = -1;
    MPI_Get_count_c(&status, type, &count);
    return count;
}

inline bool says(int code, const std::string& words) {
    UNSCOPED_INFO(message_of(code));
    return message_of(code).find(words) != std::string::npos;
}

inline char letter_of(int rank) {
    return static_cast<char>('a' + rank % 26);
}

/// `repeats` times a block of each rank's letter, each followed by `gap` dots.
inline std::string interleaved(int ranks, int length, int repeats = 1, int gap = 0) {
    std::string text;
    for (int block = 0; block < repeats * ranks; ++block)
        text += std::string(length, letter_of(block % ranks)) + std::string(gap, '.');
    return text;
}

/// Says where two long strings differ, and does not print them.
inline std::string difference(const std::string& found, const std::string& expected) {
    if (found == expected)
        return "none";
    const auto at = std::mismatch(found.begin(), found.end(), expected.begin(), expected.end()).first - found.begin();
    return "at byte " + std::to_string(at) + " of " + std::to_string(found.size()) + ", with " +
           std::to_string(expected.size()) + " expected";
}
