/// The host name from uname(2), with no DNS lookup.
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
