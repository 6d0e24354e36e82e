/// Info objects as maps of strings. Part of <mpi.hpp>.
#pragma once

#include "handle.hpp"

#include <map>
#include <string>

namespace mpi {

using Hints = std::map<std::string, std::string>;

namespace detail {

struct Info : Owner<InfoPolicy> {
    explicit Info(MPI_Info handle) : Owner(handle) {}
    explicit Info(const Hints& hints) : Owner(result_of<MPI_Info>(MPI_Info_create)) {
        for (const auto& [key, value] : hints)
            check(MPI_Info_set(handle_, key.c_str(), value.c_str()));
    }

    Hints entries() const {
        Hints hints;
        const int count = result_of<int>(MPI_Info_get_nkeys, handle_);
        for (int index = 0; index < count; ++index) {
            char key[MPI_MAX_INFO_KEY];
            char value[MPI_MAX_INFO_VAL];
            int length = sizeof value;
            check(MPI_Info_get_nthkey(handle_, index, key));
            if (result_of<int>(MPI_Info_get_string, handle_, key, &length, value))
                hints.emplace(key, value);
        }
        return hints;
    }
};

} // namespace detail
} // namespace mpi
