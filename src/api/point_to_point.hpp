/// The checks of a point-to-point call's rank and tag.
#pragma once

#include "base/error.hpp"
#include "comm/communicator.hpp"

namespace cohort::api {

[[noreturn, gnu::cold]] void reject_rank(const Communicator& comm, const char* role, int rank);
[[noreturn, gnu::cold]] void reject_tag(int tag, const char* or_wildcard);

inline bool is_peer(const Communicator& comm, int rank) {
    return static_cast<unsigned>(rank) < static_cast<unsigned>(comm.peers.size());
}

/// Checks a send's arguments, and says whether it goes anywhere: it does not to MPI_PROC_NULL.
[[gnu::always_inline]] inline bool has_destination(const Communicator& comm, int destination, int tag) {
    if (tag < 0) [[unlikely]]
        reject_tag(tag, "");
    if (is_peer(comm, destination)) [[likely]]
        return true;
    if (destination != MPI_PROC_NULL)
        reject_rank(comm, "destination", destination);
    return false;
}

/// The same for a receive or a probe.
[[gnu::always_inline]] inline bool has_source(const Communicator& comm, int source, int tag) {
    if (tag < 0 && tag != MPI_ANY_TAG) [[unlikely]]
        reject_tag(tag, "MPI_ANY_TAG or ");
    if (is_peer(comm, source) || source == MPI_ANY_SOURCE) [[likely]]
        return true;
    if (source != MPI_PROC_NULL)
        reject_rank(comm, "source", source);
    return false;
}

} // namespace cohort::api
