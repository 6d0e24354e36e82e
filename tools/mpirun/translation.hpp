/// Helpers for translating a job into prterun's or srun's options.
#pragma once

#include "base/write_all.hpp"
#include "mpirun/job.hpp"
#include "mpirun/system.hpp"

#include <sys/mman.h>

namespace cohort::tools {

using Words = std::vector<std::string>;

inline void add(Words& command, std::initializer_list<std::string> words) {
    command.insert(command.end(), words);
}

inline bool maps_within_host(const Mapping& mapping) {
    return mapping.map_by && mapping.map_by->type != HWLOC_OBJ_MACHINE;
}

/// The kernel takes no argument above 128 KiB, so a list of hosts is a file. It lasts as long as this process.
inline std::string path_of_file_with(const std::string& list) {
    Descriptor file = opened(memfd_create("hosts", MFD_CLOEXEC), "create the list of hosts");
    if ((errno = write_all(file.get(), list)) != 0)
        fail_system("write the list of hosts");
    return fmt::format("/proc/{}/fd/{}", getpid(), file.release());
}

} // namespace cohort::tools
