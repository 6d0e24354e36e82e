/// The identities of this process's Linux namespaces, which processes on one host compare. 0 if /proc does not say.
#pragma once

#include <cstdint>

#include <sys/stat.h>

namespace cohort {

inline std::uint64_t inode_at(const char* path) {
    struct stat status{};
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

inline std::uint64_t own_pid_namespace() {
    static const std::uint64_t identity = inode_at("/proc/self/ns/pid");
    return identity;
}

inline std::uint64_t own_network_namespace() {
    return inode_at("/proc/self/ns/net");
}

} // namespace cohort
