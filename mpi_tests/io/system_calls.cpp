#undef _FORTIFY_SOURCE // It would define some of these functions inline.
#include "system_calls.hpp"

#include <algorithm>
#include <span>
#include <system_error>
#include <thread>

#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

SystemCalls::SystemCalls(const std::string& path) {
    struct stat file{};
    if (stat(path.c_str(), &file) != 0)
        throw std::system_error(errno, std::generic_category(), path);
    inode_ = file.st_ino;
    device_ = file.st_dev;
    current_ = this;
}

SystemCalls::~SystemCalls() {
    current_ = nullptr;
}

SystemCalls* SystemCalls::on(int descriptor) {
    struct stat file{};
    const bool matches = current_ && fstat(descriptor, &file) == 0 && file.st_ino == inode_ && file.st_dev == device_;
    return matches ? current_.load() : nullptr;
}

namespace {

int failure(int reason) {
    errno = reason;
    return -1;
}

ssize_t transfer(long call, int descriptor, std::span<const iovec> memory, off_t offset) {
    SystemCalls* const watched = SystemCalls::on(descriptor);
    if (!watched)
        return syscall(call, descriptor, memory.data(), memory.size(), offset, 0L);
    const std::lock_guard held(watched->mutex);
    std::this_thread::sleep_for(watched->delay);
    if (watched->interrupts && ++watched->calls % 2 == 1)
        return failure(EINTR);
    if (offset == watched->bad_offset)
        return failure(watched->transfer_error);

    std::size_t left = offset < watched->bad_offset ? watched->bad_offset - offset : watched->most_bytes;
    std::vector<iovec> shortened(memory.begin(), memory.end());
    for (iovec& run : shortened)
        left -= run.iov_len = std::min(run.iov_len, left);
    const ssize_t bytes = syscall(call, descriptor, shortened.data(), shortened.size(), offset, 0L);
    if (bytes > 0)
        watched->transfers.push_back({offset, bytes});
    return bytes;
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
ssize_t preadv(int descriptor, const iovec* memory, int count, off_t offset) {
    return transfer(SYS_preadv, descriptor, {memory, memory + count}, offset);
}

ssize_t pwritev(int descriptor, const iovec* memory, int count, off_t offset) {
    return transfer(SYS_pwritev, descriptor, {memory, memory + count}, offset);
}

int fsync(int descriptor) {
    if (SystemCalls* const watched = SystemCalls::on(descriptor)) {
        if (watched->interrupts && ++watched->calls % 2 == 1)
            return failure(EINTR);
        if (watched->sync_error != 0)
            return failure(watched->sync_error);
        ++watched->syncs;
    }
    return static_cast<int>(syscall(SYS_fsync, descriptor));
}

int close(int descriptor) {
    const SystemCalls* const watched = SystemCalls::on(descriptor);
    const int result = static_cast<int>(syscall(SYS_close, descriptor));
    return watched && watched->close_error != 0 ? failure(watched->close_error) : result;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
