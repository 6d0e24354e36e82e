#include "ipc/process_memory.hpp"

#include "registry/settings.hpp"

#include <algorithm>

namespace cohort::ipc {
namespace {

/// The kernel stops short of 2 GiB, which would look like a refusal.
constexpr Count most_bytes_per_call = 1024 * mebibyte;

bool copy_one_run(pid_t process, Direction direction, std::uintptr_t address, std::byte* own, Count bytes) {
    VectoredCopy copy(process, direction);
    return copy.add(address, own, bytes) && copy.finish();
}

} // namespace

void VectoredCopy::Runs::append(std::uintptr_t address, Count bytes) {
    const auto end_of = [](const iovec& run) { return reinterpret_cast<std::uintptr_t>(run.iov_base) + run.iov_len; };
    if (size == 0 || end_of(entries[size - 1]) != address)
        entries[size++] = {reinterpret_cast<void*>(address), 0};
    entries[size - 1].iov_len += bytes;
}

bool VectoredCopy::add(std::uintptr_t address, std::byte* own, Count bytes) {
    for (Count done = 0; done < bytes && !is_refused_;) {
        const Count length = std::min(bytes - done, most_bytes_per_call - bytes_);
        here_.append(reinterpret_cast<std::uintptr_t>(own) + done, length);
        there_.append(address + done, length);
        bytes_ += length;
        done += length;
        if (bytes_ == most_bytes_per_call || here_.size == most_runs || there_.size == most_runs)
            finish();
    }
    return !is_refused_;
}

bool VectoredCopy::finish() {
    if (bytes_ > 0) {
        const auto copy = direction_ == Direction::read ? process_vm_readv : process_vm_writev;
        is_refused_ = copy(process_, here_.entries.data(), here_.size, there_.entries.data(), there_.size, 0) != bytes_;
        bytes_ = 0;
        here_.size = there_.size = 0;
    }
    return !is_refused_;
}

bool read_process(pid_t process, std::uintptr_t address, std::byte* into, Count bytes) {
    return copy_one_run(process, Direction::read, address, into, bytes);
}

bool write_process(pid_t process, std::uintptr_t address, const std::byte* from, Count bytes) {
    return copy_one_run(process, Direction::write, address, const_cast<std::byte*>(from), bytes);
}

bool accepts_writes() {
    // Valgrind would not see those writes, and would report the data as uninitialized.
    return settings().single_copy && !settings().runs_under_valgrind;
}

} // namespace cohort::ipc
