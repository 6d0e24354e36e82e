/// Stands between the library and the system calls on one file, to record them and to make them fail.
#pragma once

#include <atomic>
#include <chrono>
#include <climits>
#include <mutex>
#include <string>
#include <vector>

#include <sys/types.h>

/// There is one at a time. Its fields may be changed while no access is pending.
class SystemCalls {
public:
    /// `path` must exist.
    explicit SystemCalls(const std::string& path);
    ~SystemCalls();
    SystemCalls(const SystemCalls&) = delete;
    SystemCalls& operator=(const SystemCalls&) = delete;

    struct Transfer {
        off_t offset;
        ssize_t bytes;
    };
    std::vector<Transfer> transfers; ///< The reads and writes that have succeeded.
    int syncs = 0;

    ssize_t most_bytes = SSIZE_MAX; ///< Longer reads and writes are short.
    bool interrupts = false;        ///< Every other call fails with EINTR.
    std::chrono::seconds delay{0};  ///< For each read and write.
    off_t bad_offset = -1;          ///< A transfer stops before this byte, and one that starts there fails.
    int transfer_error = 0;
    int sync_error = 0;
    int close_error = 0;

    // For the replacements of the calls.
    static SystemCalls* on(int descriptor);
    std::mutex mutex;
    int calls = 0;

private:
    static inline std::atomic<SystemCalls*> current_ = nullptr;
    static inline std::atomic<ino_t> inode_ = 0;
    static inline std::atomic<dev_t> device_ = 0;
};
