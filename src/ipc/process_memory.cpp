#include "ipc/process_memory.hpp"

#include "registry/settings.hpp"

#include <cstdlib>
#include <string_view>

#include <sys/uio.h>

namespace cohort::ipc {
namespace {

bool copy_all(decltype(process_vm_readv) copy, pid_t process, std::uintptr_t address, std::byte* own, Count bytes) {
    for (Count done = 0; done < bytes;) { // One call moves less than 2 GiB.
        const auto rest = static_cast<std::size_t>(bytes - done);
        const iovec here{own + done, rest};
        const iovec there{reinterpret_cast<void*>(address + done), rest};
        const ssize_t moved = copy(process, &here, 1, &there, 1, 0);
        if (moved <= 0)
            return false;
        done += moved;
    }
    return true;
}

} // namespace

bool read_process(pid_t process, std::uintptr_t address, std::byte* into, Count bytes) {
    return copy_all(process_vm_readv, process, address, into, bytes);
}

bool write_process(pid_t process, std::uintptr_t address, const std::byte* from, Count bytes) {
    return copy_all(process_vm_writev, process, address, const_cast<std::byte*>(from), bytes);
}

bool accepts_writes() {
    // Valgrind would not see those writes, and would report the data as uninitialized.
    const char* preloaded = std::getenv("LD_PRELOAD");
    return settings().single_copy &&
           !(preloaded && std::string_view(preloaded).find("vgpreload_") != std::string::npos);
}

} // namespace cohort::ipc
