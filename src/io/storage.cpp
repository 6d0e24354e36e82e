#include "io/storage.hpp"

#include "base/error.hpp"
#include "base/quotes.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "registry/counters.hpp"
#include "registry/settings.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <climits>
#include <filesystem>
#include <system_error>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>

namespace cohort::io {
namespace {

/// ROMIO's names for its drivers. One driver serves all file systems here.
std::string path_in(std::string_view name) {
    constexpr std::array prefixes{"daos",  "gpfs",    "ime",    "lustre", "nfs", "panfs",
                                  "pvfs2", "quobyte", "testfs", "ufs",    "xfs"};
    const std::size_t colon = name.find(':');
    const auto is_prefix = [&](std::string_view known) { return equal_ignoring_case(name.substr(0, colon), known); };
    return std::string(colon != name.npos && std::ranges::any_of(prefixes, is_prefix) ? name.substr(colon + 1) : name);
}

int error_class_for(int reason) {
    switch (reason) {
    case ENOENT: return MPI_ERR_NO_SUCH_FILE;
    case EEXIST: return MPI_ERR_FILE_EXISTS;
    case EACCES:
    case EPERM: return MPI_ERR_ACCESS;
    case EROFS: return MPI_ERR_READ_ONLY;
    case ENOSPC: return MPI_ERR_NO_SPACE;
    case EDQUOT: return MPI_ERR_QUOTA;
    case EBUSY:
    case ETXTBSY: return MPI_ERR_FILE_IN_USE;
    case EISDIR:
    case ELOOP:
    case ENAMETOOLONG:
    case ENOTDIR: return MPI_ERR_BAD_FILE;
    case ENOMEM: return MPI_ERR_NO_MEM;
    default: return MPI_ERR_IO;
    }
}

[[noreturn]] void fail_on(std::string_view path, std::string_view action, int reason) {
    fail(error_class_for(reason), "cannot {} {}: {}{}", action, in_quotes(path),
         std::generic_category().message(reason), relevant_limits(reason));
}

/// What is left of `memory` after its first `bytes`.
std::span<iovec> advanced(std::span<iovec> memory, std::size_t bytes) {
    for (; !memory.empty() && bytes >= memory.front().iov_len; memory = memory.subspan(1))
        bytes -= memory.front().iov_len;
    if (bytes > 0)
        memory.front() = {static_cast<std::byte*>(memory.front().iov_base) + bytes, memory.front().iov_len - bytes};
    return memory;
}

int entries_for_one_call(std::span<const iovec> memory) {
    return static_cast<int>(std::min<std::size_t>(memory.size(), IOV_MAX));
}

Descriptor open_directory_of(const std::string& absolute_path) {
    const std::filesystem::path directory = std::filesystem::path(absolute_path).parent_path();
    return Descriptor(TEMP_FAILURE_RETRY(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)));
}

} // namespace

Storage::Storage(std::string_view name, int amode, bool creator, int permissions) : path_(path_in(name)) {
    std::error_code ignored;
    absolute_path_ = std::filesystem::absolute(path_, ignored);
    const bool creates = creator && (amode & MPI_MODE_CREATE) != 0;
    const int creation = creates ? O_CREAT | ((amode & MPI_MODE_EXCL) != 0 ? O_EXCL : 0) : 0;
    const int flags = ((amode & MPI_MODE_RDONLY) != 0 ? O_RDONLY : O_RDWR) | creation;
    open(flags, permissions); // Only a file that can be read can be mapped.
    if (!file_ && errno == ENOENT && !creator) {
        open_directory_of(absolute_path_); // Makes an NFS client forget that the file was missing a moment ago.
        open(flags, permissions);
    }
    if (!file_ && errno == EACCES && (amode & MPI_MODE_WRONLY) != 0)
        open(O_WRONLY | creation, permissions);
    if (!file_)
        fail_to(creates ? "open or create" : "open");
    directory_needs_sync_ = creates;
    needs_sync_ = (amode & MPI_MODE_RDONLY) == 0; // What was written before an earlier close may still be in the cache.
    examine_file_system();
}

void Storage::open(int flags, int permissions) {
    file_ = Descriptor(TEMP_FAILURE_RETRY(::open(path_.c_str(), flags | O_CLOEXEC | O_NOCTTY, permissions)));
}

void Storage::examine_file_system() {
    struct stat file{};
    struct statfs system{};
    if (fstat(file_.get(), &file) != 0 || TEMP_FAILURE_RETRY(fstatfs(file_.get(), &system)) != 0)
        fail_to("examine");
    if (S_ISDIR(file.st_mode))
        fail_on(path_, "open", EISDIR);
    if (!S_ISREG(file.st_mode))
        return;
    block_bytes_ = std::max<Count>(file.st_blksize, 1);
    const auto type = static_cast<std::uint32_t>(system.f_type);
    is_in_memory_ = type == TMPFS_MAGIC;
    is_local_ = is_in_memory_ || type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
                type == OVERLAYFS_SUPER_MAGIC;
    // Elsewhere a mapped page goes to the server whole, with the stale bytes of its holes.
    can_scatter_ = is_local_ && settings().single_copy;
    // An NFS client does the same with any page in its cache, unless the file is locked. It takes direct I/O at any
    // alignment.
    if (type == NFS_SUPER_MAGIC && fcntl(file_.get(), F_SETFL, O_DIRECT) != 0)
        fail_to("bypass the cache for");
}

void Storage::remove(std::string_view name) {
    if (const std::string path = path_in(name); unlink(path.c_str()) != 0)
        fail_on(path, "delete", errno);
}

void Storage::remove() const {
    if (unlink(absolute_path_.c_str()) != 0 && errno != ENOENT)
        fail_to("delete");
}

std::string Storage::description() const {
    return in_quotes(path_);
}

void Storage::fail_to(std::string_view action) const {
    fail_on(path_, action, errno);
}

Count Storage::read(Count offset, std::span<iovec> memory) const {
    const Nanoseconds start = now();
    Count done = 0;
    while (!memory.empty()) {
        const ssize_t bytes =
            TEMP_FAILURE_RETRY(preadv(file_.get(), memory.data(), entries_for_one_call(memory), offset + done));
        if (const int reason = errno; bytes < 0)
            fail_on(path_, fmt::format("read at offset {} of", offset + done), reason);
        if (bytes == 0)
            break;
        done += bytes;
        memory = advanced(memory, bytes);
    }
    counters.file_reads.add(done, start);
    return done;
}

void Storage::write(Count offset, std::span<iovec> memory) {
    const Nanoseconds start = now();
    const Count first = offset;
    while (!memory.empty()) {
        const ssize_t bytes =
            TEMP_FAILURE_RETRY(pwritev(file_.get(), memory.data(), entries_for_one_call(memory), offset));
        if (const int reason = bytes < 0 ? errno : EIO; bytes <= 0)
            fail_on(path_, fmt::format("write at offset {} of", offset), reason);
        needs_sync_.store(true, std::memory_order_relaxed);
        offset += bytes;
        memory = advanced(memory, bytes);
    }
    counters.file_writes.add(offset - first, start);
}

Count Storage::read(Count offset, std::byte* into, Count bytes) const {
    iovec memory{into, static_cast<std::size_t>(bytes)};
    return read(offset, {&memory, 1});
}

void Storage::write(Count offset, const std::byte* from, Count bytes) {
    iovec memory{const_cast<std::byte*>(from), static_cast<std::size_t>(bytes)};
    write(offset, {&memory, 1});
}

/// No system call writes to several places in a file. But process_vm_readv writes to many places in memory, which may
/// be a mapping of the file. Where a store of this process's own would raise SIGBUS, as on a full disk, it just fails.
bool Storage::try_scatter(std::span<const Range> runs, const std::byte* packed) {
    const Nanoseconds start = now();
    Count bytes = 0;
    for (const Range& run : runs)
        bytes += run.bytes();
    // This makes the file long enough, with no risk of cutting off what another process has just added.
    iovec last{const_cast<std::byte*>(packed) + bytes - 1, 1};
    if (pwritev(file_.get(), &last, 1, runs.back().end - 1) != 1)
        return false;

    const Range mapped{runs.front().begin & -Count{getpagesize()}, runs.back().end};
    // The pages of tmpfs are writable once they are mapped, so they can all be faulted in at once.
    const int flags = MAP_SHARED | (is_in_memory_ ? MAP_POPULATE : 0);
    void* const mapping = mmap(nullptr, mapped.bytes(), PROT_READ | PROT_WRITE, flags, file_.get(), mapped.begin);
    bool succeeds = mapping != MAP_FAILED;
    std::array<iovec, IOV_MAX> targets;
    for (std::size_t first = 0; succeeds && first < runs.size(); first += targets.size()) {
        const std::span<const Range> some = runs.subspan(first, std::min(targets.size(), runs.size() - first));
        iovec source{const_cast<std::byte*>(packed), 0};
        for (iovec* target = targets.data(); const Range& run : some) {
            *target++ = {static_cast<std::byte*>(mapping) + (run.begin - mapped.begin), std::size_t(run.bytes())};
            source.iov_len += run.bytes();
        }
        succeeds = process_vm_readv(getpid(), targets.data(), some.size(), &source, 1, 0) == ssize_t(source.iov_len);
        packed += source.iov_len;
    }
    if (mapping != MAP_FAILED)
        munmap(mapping, mapped.bytes());
    needs_sync_.store(true, std::memory_order_relaxed);
    can_scatter_.store(succeeds, std::memory_order_relaxed);
    if (succeeds)
        counters.file_writes.add(bytes, start);
    return succeeds;
}

Count Storage::size() const {
    struct statx file{}; // A network file system must ask its server, since another host may have written.
    if (TEMP_FAILURE_RETRY(statx(file_.get(), "", AT_EMPTY_PATH | AT_STATX_FORCE_SYNC, STATX_SIZE, &file)) != 0)
        fail_to("get the size of");
    return static_cast<Count>(file.stx_size);
}

void Storage::resize(Count bytes) {
    if (TEMP_FAILURE_RETRY(ftruncate(file_.get(), bytes)) != 0)
        fail_to("set the size of");
    needs_sync_ = true;
}

void Storage::preallocate(Count bytes) {
    int reason = bytes == 0 ? 0 : EINTR;
    while (reason == EINTR)
        reason = posix_fallocate(file_.get(), 0, bytes);
    if (reason != 0)
        fail_on(path_, fmt::format("preallocate {} bytes for", bytes), reason);
    needs_sync_ = true;
}

void Storage::advise(int advice) const {
    posix_fadvise(file_.get(), 0, 0, advice);
}

void Storage::sync() {
    // EINVAL says that the file is one, like /dev/null, with nothing to synchronize.
    if (needs_sync_.exchange(false) && TEMP_FAILURE_RETRY(fsync(file_.get())) != 0 && errno != EINVAL) {
        needs_sync_ = true;
        fail_to("synchronize");
    }
    if (directory_needs_sync_.exchange(false))
        sync_directory();
}

/// Without this, a crash could lose a new file's name. Not every directory can be read or synchronized.
void Storage::sync_directory() {
    const Descriptor directory = open_directory_of(absolute_path_);
    if (directory && TEMP_FAILURE_RETRY(fsync(directory.get())) != 0 && errno != EINVAL && errno != EROFS)
        fail_to("synchronize the directory of");
}

void Storage::close() {
    // Linux has closed the file even if a signal has interrupted the call.
    if (::close(file_.release()) != 0 && errno != EINTR)
        fail_to("close");
}

} // namespace cohort::io
