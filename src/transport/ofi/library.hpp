/// libfabric itself. Loading it takes longer than a whole job on one host, so nothing links it and it is opened on
/// first use. Most of its functions are inline calls through its objects; these are the others.
#pragma once

#include <rdma/fabric.h>
#include <rdma/fi_errno.h>

#include <array>
#include <csignal>
#include <memory>
#include <string_view>

namespace cohort::ofi {

struct Library {
    /// Throws if it cannot be loaded.
    static const Library& get();

    decltype(&fi_version) version;
    decltype(&fi_getinfo) get_info;
    decltype(&fi_dupinfo) duplicate_info;
    decltype(&fi_freeinfo) free_info;
    decltype(&fi_fabric) open_fabric;
    decltype(&fi_strerror) error_text;
};

/// The text for an error number, of either sign.
std::string describe(long error);

/// Throws "cannot <action>: <reason>" if `result` is an error.
void check(long result, std::string_view action);

struct Release {
    void operator()(fi_info* info) const { Library::get().free_info(info); }
    void operator()(auto* object) const { fi_close(&object->fid); }
};
template <typename T>
using Owned = std::unique_ptr<T, Release>;

/// Undoes, at the end of a scope, what providers and their libraries have done to the program's signal handlers.
class KeepSignalHandlers {
public:
    KeepSignalHandlers();
    ~KeepSignalHandlers();
    KeepSignalHandlers(const KeepSignalHandlers&) = delete;
    KeepSignalHandlers& operator=(const KeepSignalHandlers&) = delete;

private:
    std::array<struct sigaction, NSIG> saved_{};
};

} // namespace cohort::ofi
