/// This machine's name for itself, which is never resolved.
#pragma once

#include <string>

#include <sys/utsname.h>

namespace cohort {

inline std::string own_host_name() {
    utsname system{};
    uname(&system);
    return system.nodename;
}

} // namespace cohort
