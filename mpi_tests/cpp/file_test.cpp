#include "cpp_test.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>

namespace {

using mpi::Mode;

static_assert(is_move_only<mpi::File>);

/// A new file of ints, in a folder of its own.
struct OpenFile : World {
    OpenFile() { file.set_view<int>(); }
    OpenFile(const OpenFile&) = delete;
    ~OpenFile() {
        world.barrier();
        std::error_code ignored;
        if (rank == 0)
            std::filesystem::remove_all(folder, ignored);
    }

    std::string new_folder() const {
        std::string name = std::filesystem::temp_directory_path() / "cohort-XXXXXX";
        if (rank == 0)
            REQUIRE(mkdtemp(name.data()));
        world.broadcast(name, 0);
        return name;
    }

    void synchronize() const {
        file.sync();
        world.barrier();
        file.sync();
    }

    /// What this rank writes one way is its pair of the file, and comes back the other way.
    void round_trip(auto write, auto read) const {
        const auto rewind = [&] {
            file.seek(at);
            file.seek_shared(0);
        };
        const Ints own = counting(2, 1 + 2 * rank);
        Ints back(2);
        file.resize(0);
        rewind();
        write(own);
        synchronize();
        rewind();
        const mpi::Status status = read(back);
        CHECK(status.count<int>() == 2);
        CHECK(back == own);
        CHECK(contents() == counting(2 * size, 1));
    }

    Ints contents() const {
        Ints all(std::filesystem::file_size(path) / sizeof(int));
        std::ifstream(path).read(reinterpret_cast<char*>(all.data()), std::ssize(std::as_bytes(std::span(all))));
        return all;
    }

    const MPI_Offset at = MPI_Offset{2} * rank;
    const std::string folder = new_folder();
    const std::string path = folder + "/data";
    mpi::File file{world, path, Mode::ReadWrite | Mode::Create, {{"cb_buffer_size", "1048576"}}};
};

} // namespace

TEST_CASE_METHOD(OpenFile, "every access to a file finds its place") {
    using In = const Ints&;
    round_trip([&](In in) { file.write_at(at, in); }, [&](Ints& out) { return file.read_at(at, out); });
    round_trip([&](In in) { file.write_at_all(at, in); }, [&](Ints& out) { return file.read_at_all(at, out); });
    round_trip([&](In in) { file.write(in); }, [&](Ints& out) { return file.read(out); });
    round_trip([&](In in) { file.write_all(in); }, [&](Ints& out) { return file.read_all(out); });
    CHECK(file.position() == at + 2);
    round_trip([&](In in) { file.write_ordered(in); }, [&](Ints& out) { return file.read_ordered(out); });
    CHECK(file.position_shared() == MPI_Offset{2} * size);
    round_trip([&](In in) { file.iwrite_at(at, in).wait(); }, [&](Ints& out) { return file.iread_at(at, out).wait(); });
    round_trip([&](In in) { file.iwrite_at_all(at, in).wait(); },
               [&](Ints& out) { return file.iread_at_all(at, out).wait(); });
    round_trip([&](In in) { file.iwrite(in).wait(); }, [&](Ints& out) { return file.iread(out).wait(); });
    round_trip([&](In in) { file.iwrite_all(in).wait(); }, [&](Ints& out) { return file.iread_all(out).wait(); });
}

TEST_CASE_METHOD(OpenFile, "the shared pointer gives each access a place of its own") {
    std::array bits{1 << rank, 1 << (size + rank)};
    file.write_shared(bits[0]);
    file.iwrite_shared(bits[1]).wait();
    synchronize();
    file.seek_shared(MPI_Offset{-2} * size, mpi::From::End);
    bits = {};
    file.read_shared(bits[0]);
    file.iread_shared(bits[1]).wait();
    CHECK(world.allreduce(bits[0] + bits[1], std::plus()) == (1 << 2 * size) - 1);
    world.barrier();
    CHECK(file.read_shared(bits).count<int>() == 0);
}

TEST_CASE_METHOD(OpenFile, "a subarray view shows a rank its block") {
    file.set_view<int>(0, {.sizes = {2, size}, .subsizes = {2, 1}, .starts = {0, rank}});
    CHECK(file.byte_offset(1) == MPI_Offset{4} * (size + rank));
    file.write_all(std::array{rank, size + rank});
    synchronize();
    CHECK(contents() == counting(2 * size));

    file.set_view<int>(4, {.sizes = {1}, .subsizes = {rank == 0 ? 1 : 0}, .starts = {0}}, "external32");
    file.write_all(Ints(rank == 0 ? 1 : 0, 0x01020304));
    file.set_view<char>();
    synchronize();
    std::string bytes(4, ' ');
    file.read_at(4, bytes);
    CHECK(bytes == "\1\2\3\4");
}

TEST_CASE_METHOD(OpenFile, "a block outside its array fails on every rank") {
    const mpi::Subarray block{.sizes = {size}, .subsizes = {1}, .starts = {rank + 1}};
    const int thrown = class_thrown_by([&] { file.set_view<int>(0, block); });
    CHECK(thrown == (rank == size - 1 ? MPI_ERR_ARG : MPI_ERR_TYPE));
}

TEST_CASE_METHOD(OpenFile, "a file reports what it was given") {
    CHECK(file.hints().at("cb_buffer_size") == "1048576");
    file.set_hints({{"cb_buffer_size", "2097152"}});
    CHECK(file.hints().at("cb_buffer_size") == "2097152");
    CHECK(file.mode() == (Mode::Create | Mode::ReadWrite));
    CHECK(file.group() == world.group());
    file.preallocate(100);
    CHECK(file.size() == 100);
    CHECK_FALSE(file.is_atomic());
    file.set_atomic(true);
    CHECK(file.is_atomic());
}

TEST_CASE_METHOD(OpenFile, "a file's errors are exceptions") {
    const auto open = [&](const std::string& name, Mode mode) { return mpi::File(world, name, mode); };
    CHECK(class_thrown_by([&] { open(path + " is missing", Mode::ReadOnly); }) == MPI_ERR_NO_SUCH_FILE);
    CHECK(class_thrown_by([&] { open(path, Mode::ReadOnly).write(1); }) == MPI_ERR_READ_ONLY);
    CHECK(class_thrown_by([&] { mpi::File::remove(path + " is missing"); }) == MPI_ERR_NO_SUCH_FILE);
    CHECK(class_thrown_by([&] { const mpi::File none(MPI_FILE_NULL); }) == MPI_ERR_FILE);
    file.close();
    CHECK(class_thrown_by([&] { file.size(); }) == MPI_ERR_FILE);
}

TEST_CASE_METHOD(OpenFile, "a file's destructor closes it, and close throws what goes wrong") {
    const auto open = [&] {
        return mpi::File(world, folder + "/brief", Mode::WriteOnly | Mode::Create | Mode::DeleteOnClose);
    };
    open();
    CHECK_FALSE(std::filesystem::exists(folder + "/brief"));
    world.barrier();

    mpi::File brief = open();
    if (rank == 0) { // Closing cannot delete a folder.
        mpi::File::remove(folder + "/brief");
        std::filesystem::create_directory(folder + "/brief");
    }
    CHECK(class_thrown_by([&] { brief.close(); }) == MPI_ERR_BAD_FILE);
    CHECK(brief.native() == MPI_FILE_NULL);
}

TEST_CASE_METHOD(OpenFile, "an exception waits for a file's request, and leaves the file open") {
    MPI_File left_open = MPI_FILE_NULL;
    const Ints own = counting(2, 1 + 2 * rank);
    try {
        const mpi::File again(world, path, Mode::WriteOnly);
        left_open = again.native();
        const mpi::Request pending = again.iwrite_at(4 * at, own);
        throw std::runtime_error("given up");
    } catch (const std::runtime_error&) {
        world.barrier();
    }
    CHECK(contents() == counting(2 * size, 1));
    CHECK(MPI_File_close(&left_open) == MPI_SUCCESS);
}
