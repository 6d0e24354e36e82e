/// An open file as the operating system has it: the system calls of MPI-IO, and their errors in MPI's classes.
///
/// It takes no file lock and makes no other file. A write changes just the bytes that it is given. Nothing here needs
/// the library's lock, and several threads may read and write at once.
#pragma once

#include "base/descriptor.hpp"
#include "base/types.hpp"

#include <atomic>
#include <span>
#include <string>
#include <string_view>

#include <sys/uio.h>

namespace cohort::io {

enum class Direction : std::uint8_t { read, write };

/// No access reaches this offset, so a sum of two offsets cannot overflow.
constexpr Count offset_limit = Count{1} << 62;

/// The bytes [begin, end) of a file or a stream.
struct Range {
    Count begin = 0;
    Count end = 0;

    Count bytes() const { return end - begin; }
    bool empty() const { return begin >= end; }
    bool intersects(const Range& other) const { return std::max(begin, other.begin) < std::min(end, other.end); }
};

class Storage {
public:
    /// `name` is the program's, and may start with one of ROMIO's file-system prefixes. Only the `creator` heeds
    /// MPI_MODE_CREATE and MPI_MODE_EXCL, and gives a new file the `permissions` that the umask leaves.
    Storage(std::string_view name, int amode, bool creator, int permissions);

    /// Deletes the file with this name.
    static void remove(std::string_view name);
    /// Deletes this file, unless it is gone already.
    void remove() const;

    /// The path in quotes, for a message.
    std::string description() const;
    /// Whether the file is in this host's page cache and nowhere else, so that a system call is cheap.
    bool is_local() const { return is_local_; }
    /// The size of the file system's stripes or blocks.
    Count block_bytes() const { return block_bytes_; }
    /// Up to this distance between runs, reading the holes too costs less than a system call for each run.
    Count sieving_distance() const { return is_local_ ? 8 * kibibyte : 256 * kibibyte; }

    // Each moves consecutive bytes of the file, and may change the array. A read is short only at the end of the file.
    Count read(Count offset, std::span<iovec> memory) const;
    void write(Count offset, std::span<iovec> memory);
    Count read(Count offset, std::byte* into, Count bytes) const;
    void write(Count offset, const std::byte* from, Count bytes);

    /// Whether `try_scatter` has a chance.
    bool can_scatter() const { return can_scatter_.load(std::memory_order_relaxed); }
    /// Writes `packed` to ascending `runs` of the file, with a system call for each thousand. If this fails, any part
    /// may have been written, and `write` will either succeed or give the reason.
    bool try_scatter(std::span<const Range> runs, const std::byte* packed);

    Count size() const;
    void resize(Count bytes);
    void preallocate(Count bytes);
    /// Takes one of the POSIX_FADV_ values.
    void advise(int advice) const;
    /// Puts what has been written from this host on the storage device.
    void sync();
    void close();

private:
    void open(int flags, int permissions);
    void examine_file_system();
    void sync_directory();
    [[noreturn]] void fail_to(std::string_view action) const;

    std::string path_;
    std::string absolute_path_; ///< The program may change its working directory while the file is open.
    Descriptor file_;
    Count block_bytes_ = 1;
    bool is_local_ = false;
    bool is_in_memory_ = false;
    // These order nothing.
    std::atomic<bool> can_scatter_ = false;
    std::atomic<bool> needs_sync_ = false;
    std::atomic<bool> directory_needs_sync_ = false;
};

} // namespace cohort::io
