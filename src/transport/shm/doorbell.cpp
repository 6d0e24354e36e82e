#include "transport/shm/doorbell.hpp"

#include "base/descriptor.hpp"
#include "base/error.hpp"

#include <array>
#include <climits>
#include <tuple>
#include <vector>

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace cohort::shm {

void Doorbell::wait(std::uint32_t rings, Nanoseconds timeout) {
    const timespec limit = to_timespec(timeout);
    syscall(SYS_futex, &rings_, FUTEX_WAIT, rings, timeout == forever ? nullptr : &limit);
}

void Doorbell::open_pipe() {
    std::array<int, 2> ends{};
    struct stat status{};
    if (pipe2(ends.data(), O_CLOEXEC | O_NONBLOCK) != 0 || fstat(ends[0], &status) != 0)
        fail_system("create a pipe");
    owner_ = getpid();
    pipe_ = ends[0]; // The other end stays open too, or this one would always be readable.
    pipe_inode_ = status.st_ino;
}

void Doorbell::watch(std::uint32_t rings, Nanoseconds timeout, std::span<const int> descriptors) {
    std::vector<pollfd> watched{{pipe_, POLLIN, 0}};
    for (const int descriptor : descriptors)
        watched.push_back({descriptor, POLLIN, 0});
    const timespec limit = to_timespec(timeout);
    watched_.store(true);
    if (rings_.load() == rings)
        ppoll(watched.data(), watched.size(), &limit, nullptr);
    watched_.store(false);
    if (std::array<char, 256> bytes{}; watched[0].revents != 0)
        std::ignore = read(pipe_, bytes.data(), bytes.size());
}

void Doorbell::ring() {
    rings_.fetch_add(1);
    syscall(SYS_futex, &rings_, FUTEX_WAKE, INT_MAX);
    if (watched_.exchange(false))
        write_to_pipe();
}

void Doorbell::write_to_pipe() const {
    // Also open for reading, so that the write raises no SIGPIPE if the owner has just exited.
    const std::string path = fmt::format("/proc/{}/fd/{}", owner_, pipe_);
    const Descriptor pipe(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
    if (struct stat status{}; pipe && fstat(pipe.get(), &status) == 0 && status.st_ino == pipe_inode_)
        std::ignore = write(pipe.get(), "", 1);
}

} // namespace cohort::shm
