/// A way for the ranks of a test to talk without MPI. The hosts that the tests make share one file system and one
/// kernel.
#pragma once

#include <cerrno>
#include <chrono>
#include <string>
#include <system_error>
#include <thread>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

/// Maps a file until the process exits. The first to come creates it, full of zeros, which must make a valid `T`.
template <typename T>
T& map_shared_file(const std::string& path) {
    const int file = open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
    void* memory = MAP_FAILED;
    if (file >= 0 && ftruncate(file, sizeof(T)) == 0)
        memory = mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (memory == MAP_FAILED)
        throw std::system_error(errno, std::generic_category(), "cannot map " + path);
    close(file);
    return *static_cast<T*>(memory);
}

/// Waits without MPI until `condition` holds. Returns false after a time that only a hang explains.
template <typename Condition>
[[nodiscard]] bool eventually(const Condition& condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    return true;
}
