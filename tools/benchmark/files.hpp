/// The cells about MPI-IO. Their files are in the folder $BENCHMARK_FILES, and none is synchronized to storage.
///
/// Each 8-byte word of a file holds its own index, so any part can be checked by itself.
#pragma once

#include "world.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <numeric>
#include <random>
#include <utility>
#include <vector>

#include <malloc.h>

namespace benchmark {

using Word = std::int64_t;
constexpr long word_bytes = sizeof(Word);

/// A file of all ranks, which is new and empty after `create`.
class File : protected World {
public:
    File() {
        const char* folder = std::getenv("BENCHMARK_FILES");
        require(folder != nullptr, "BENCHMARK_FILES is not set");
        path_ = std::string(folder) + "/data";
        MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    }
    ~File() { remove(); }
    File(const File&) = delete;
    File& operator=(const File&) = delete;

protected:
    void open() {
        MPI_File_open(MPI_COMM_WORLD, path_.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file_);
    }

    void create() {
        remove();
        open();
        descriptor_ = ::open(path_.c_str(), O_RDWR);
    }

    /// From a barrier until the slowest rank has returned.
    static double seconds_for(const auto& work) {
        MPI_Barrier(MPI_COMM_WORLD);
        const double start = seconds_now();
        work();
        return slowest(seconds_now() - start);
    }

    MPI_File file_ = MPI_FILE_NULL;
    int descriptor_ = -1;

private:
    void remove() {
        if (file_ != MPI_FILE_NULL)
            MPI_File_close(&file_);
        close(std::exchange(descriptor_, -1));
        MPI_Barrier(MPI_COMM_WORLD);
        if (rank == 0)
            unlink(path_.c_str());
        MPI_Barrier(MPI_COMM_WORLD);
    }

    std::string path_;
};

/// A rank's part of a file: a view, and the words that it sees.
struct Pattern {
    Pattern() = default;
    ~Pattern() {
        if (filetype != MPI_INT64_T)
            MPI_Type_free(&filetype);
    }
    Pattern(const Pattern&) = delete;
    Pattern& operator=(const Pattern&) = delete;

    void add_run(Word first, long count) {
        words.resize(words.size() + count);
        std::iota(words.end() - count, words.end(), first);
    }

    MPI_Offset displacement = 0;
    MPI_Datatype filetype = MPI_INT64_T;
    std::vector<Word> words;
};

/// `bytes` for each rank, one after the other. The other patterns divide `bytes` among the ranks.
struct Contiguous : Pattern {
    Contiguous(const World& world, long bytes) {
        displacement = world.rank * bytes;
        add_run(displacement / word_bytes, bytes / word_bytes);
    }
};

/// A block of a 3-D array with rows of 256 words. The grid of ranks cuts the rows first.
struct Subarray : Pattern {
    Subarray(const World& world, long bytes) {
        const std::array sizes{static_cast<int>(bytes / word_bytes / 256 / 256), 256, 256};
        std::array<int, 3> grid{};
        std::array<int, 3> part{};
        std::array<int, 3> start{};
        MPI_Dims_create(world.size, 3, grid.data());
        for (int axis = 2, rest = world.rank; axis >= 0; rest /= grid[2 - axis], --axis) {
            part[axis] = sizes[axis] / grid[2 - axis];
            start[axis] = rest % grid[2 - axis] * part[axis];
        }
        MPI_Type_create_subarray(3, sizes.data(), part.data(), start.data(), MPI_ORDER_C, MPI_INT64_T, &filetype);
        MPI_Type_commit(&filetype);
        for (long plane = start[0]; plane < start[0] + part[0]; ++plane)
            for (long row = start[1]; row < start[1] + part[1]; ++row)
                add_run((plane * sizes[1] + row) * sizes[2] + start[2], part[2]);
    }
};

/// Blocks of 512 bytes from each rank in turn, each followed by a gap.
template <long gap_bytes>
struct Interleaved : Pattern {
    Interleaved(const World& world, long bytes) {
        constexpr long block_bytes = 512;
        const long period = (block_bytes + gap_bytes) * world.size;
        MPI_Datatype block = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(block_bytes / word_bytes, MPI_INT64_T, &block);
        MPI_Type_create_resized(block, 0, period, &filetype);
        MPI_Type_commit(&filetype);
        MPI_Type_free(&block);
        displacement = (block_bytes + gap_bytes) * world.rank;
        for (long index = 0; index < bytes / world.size / block_bytes; ++index)
            add_run((displacement + index * period) / word_bytes, block_bytes / word_bytes);
    }
};

/// Blocks of 8 to 504 bytes from each rank in turn, in an indexed type that lists them all.
struct Irregular : Pattern {
    Irregular(const World& world, long bytes) {
        std::minstd_rand random(1); // The same on all ranks.
        std::vector<int> lengths;
        std::vector<int> starts;
        for (int block = 0, start = 0, length = 0; start < bytes / word_bytes; ++block, start += length) {
            length = 1 + static_cast<int>(random() % 63);
            if (block % world.size == world.rank) {
                lengths.push_back(length);
                starts.push_back(start);
                add_run(start, length);
            }
        }
        MPI_Type_indexed(static_cast<int>(lengths.size()), lengths.data(), starts.data(), MPI_INT64_T, &filetype);
        MPI_Type_commit(&filetype);
    }
};

/// A write fills a new file, and a rewrite and a read find it in the page cache.
enum class Access { write, rewrite, read };

/// Milliseconds for one call, which is collective unless the pattern is contiguous.
template <typename Layout, Access access>
class FileAccess : protected File {
public:
    static constexpr int warm_up_trials = 1;

    explicit FileAccess(std::size_t bytes) : pattern_(*this, static_cast<long>(bytes)) {
        if (access != Access::write) {
            start_afresh();
            write();
        }
    }

    double trial() {
        return 1000 * time([&] { access == Access::read ? read() : write(); });
    }

protected:
    static constexpr bool is_collective = !std::is_same_v<Layout, Contiguous>;

    double time(const auto& move) {
        if (access == Access::write)
            start_afresh();
        found_.assign(access == Access::read ? pattern_.words.size() : 0, -1);
        const double seconds = seconds_for(move);
        require(access == Access::read ? found_ == pattern_.words : is_written(), "wrong data");
        return seconds;
    }

    void start_afresh() {
        create();
        MPI_File_set_view(file_, pattern_.displacement, MPI_INT64_T, pattern_.filetype, "native", MPI_INFO_NULL);
    }

    int count() const { return static_cast<int>(pattern_.words.size()); }
    void write() const {
        (is_collective ? MPI_File_write_at_all : MPI_File_write_at)(file_, 0, pattern_.words.data(), count(),
                                                                    MPI_INT64_T, MPI_STATUS_IGNORE);
    }
    void read() {
        (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file_, 0, found_.data(), count(), MPI_INT64_T,
                                                                  MPI_STATUS_IGNORE);
    }

    /// Looks at a thousand words, the last among them.
    bool is_written() const {
        for (int index = count() - 1; index >= 0; index -= count() / 1000 + 1)
            if (Word word = -1;
                pread(descriptor_, &word, word_bytes, pattern_.words[index] * word_bytes) != word_bytes ||
                word != pattern_.words[index])
                return false;
        return true;
    }

    Layout pattern_;
    std::vector<Word> found_;
};

/// The time of a contiguous access divided by that of pwrite or pread. They take turns to go first.
template <Access access>
class Overhead : FileAccess<Contiguous, access> {
public:
    static constexpr int warm_up_trials = 1;
    using FileAccess<Contiguous, access>::FileAccess;

    double trial() {
        const auto through_mpi = [&] { return FileAccess<Contiguous, access>::trial() / 1000; };
        const auto plainly = [&] { return this->time([&] { move_plainly(); }); };
        const double first = through_mpi();
        const double plain = plainly() + plainly();
        return (first + through_mpi()) / plain;
    }

private:
    void move_plainly() {
        const Pattern& pattern = this->pattern_;
        const long bytes = this->count() * word_bytes;
        const long moved = access == Access::read
                               ? pread(this->descriptor_, this->found_.data(), bytes, pattern.displacement)
                               : pwrite(this->descriptor_, pattern.words.data(), bytes, pattern.displacement);
        require(moved == bytes, "a system call was short");
    }
};

/// By how many MiB setting the view and one collective write raise the peak resident set, in the rank with most.
class WriteMemory : FileAccess<Irregular, Access::write> {
public:
    static constexpr int warm_up_trials = 0;
    using FileAccess::FileAccess;

    double trial() {
        malloc_trim(0);
        std::ofstream("/proc/self/clear_refs") << "5"; // Resets the peak.
        const double before = peak_mebibytes();
        FileAccess::trial();
        return slowest(peak_mebibytes() - before);
    }

private:
    static double peak_mebibytes() {
        std::ifstream status("/proc/self/status");
        for (std::string word; status >> word && word != "VmHWM:";) {
        }
        double kibibytes = 0;
        require(static_cast<bool>(status >> kibibytes), "cannot read the peak resident set");
        return kibibytes / 1024;
    }
};

/// Microseconds to open and close a file that exists.
class OpenAndClose : File {
public:
    static constexpr int warm_up_trials = 1;

    double trial() {
        constexpr int steps = 10;
        return 1e6 / steps * seconds_for([&] {
                   for (int step = 0; step < steps; ++step) {
                       open();
                       MPI_File_close(&file_);
                   }
               });
    }
};

/// Microseconds for each rank to append a record at the shared pointer, with all ranks doing so.
class SharedWrite : File {
public:
    static constexpr int warm_up_trials = 1;
    explicit SharedWrite(std::size_t bytes) : record_(bytes, 'x') {}

    double trial() {
        constexpr long steps = 1000;
        create();
        const double seconds = seconds_for([&] {
            for (long step = 0; step < steps; ++step)
                MPI_File_write_shared(file_, record_.data(), static_cast<int>(record_.size()), MPI_BYTE,
                                      MPI_STATUS_IGNORE);
        });
        std::string all(steps * size * record_.size() + 1, '?');
        require(pread(descriptor_, all.data(), all.size(), 0) == std::ssize(all) - 1 &&
                    all.find_first_not_of('x') == all.size() - 1,
                "wrong data");
        return 1e6 * seconds / steps;
    }

private:
    std::string record_;
};

} // namespace benchmark
