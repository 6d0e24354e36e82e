#include "transport/ofi/library.hpp"

#include "base/error.hpp"
#include "base/resources.hpp"

#include <cstdlib>

#include <dlfcn.h>

namespace cohort::ofi {
namespace {

/// `version` is that of libfabric's binary interface, and fixes the layout of its structures.
template <typename Function>
void find(void* library, const char* name, const char* version, Function*& function) {
    function = reinterpret_cast<Function*>(dlvsym(library, name, version));
    if (!function)
        fail(MPI_ERR_OTHER, "cannot use libfabric: {}", dlerror());
}

Library load() {
    // Keeps the PSM library from installing handlers even for a moment, in which a thread of a JVM could need its own.
    setenv("IPATH_NO_BACKTRACE", "1", /*overwrite=*/0);
    const KeepSignalHandlers keep;
    void* handle = dlopen("libfabric.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!handle)
        fail(MPI_ERR_OTHER, "cannot load libfabric: {}", dlerror());
    Library library{};
    find(handle, "fi_version", "FABRIC_1.0", library.version);
    find(handle, "fi_getinfo", "FABRIC_1.3", library.get_info);
    find(handle, "fi_dupinfo", "FABRIC_1.3", library.duplicate_info);
    find(handle, "fi_freeinfo", "FABRIC_1.3", library.free_info);
    find(handle, "fi_fabric", "FABRIC_1.1", library.open_fabric);
    find(handle, "fi_strerror", "FABRIC_1.0", library.error_text);
    return library;
}

} // namespace

const Library& Library::get() {
    static const Library library = load();
    return library;
}

std::string describe(long error) {
    const auto number = static_cast<int>(std::abs(error)); // Those that the system has too are errno's.
    return Library::get().error_text(number) + relevant_limits(number);
}

void check(long result, std::string_view action) {
    if (result < 0)
        fail(result == -FI_ENOMEM ? MPI_ERR_NO_MEM : MPI_ERR_OTHER, "cannot {}: {}", action, describe(result));
}

KeepSignalHandlers::KeepSignalHandlers() {
    for (int signal = 1; signal < NSIG; ++signal)
        sigaction(signal, nullptr, &saved_[signal]);
}

KeepSignalHandlers::~KeepSignalHandlers() {
    for (int signal = 1; signal < NSIG; ++signal) {
        struct sigaction current{};
        if (sigaction(signal, nullptr, &current) == 0 && current.sa_handler != saved_[signal].sa_handler)
            sigaction(signal, &saved_[signal], nullptr);
    }
}

} // namespace cohort::ofi
