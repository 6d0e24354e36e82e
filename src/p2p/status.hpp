/// The private part of MPI_Status: a count of bytes, and whether the operation was cancelled.
#pragma once

#include "base/types.hpp"

#include <mpi.h>

#include <cstring>

namespace cohort {

inline Count bytes_in(const MPI_Status& status) {
    Count bytes = 0;
    std::memcpy(&bytes, &status.MPI_internal[0], sizeof bytes);
    return bytes;
}
inline void set_bytes(MPI_Status& status, Count bytes) {
    std::memcpy(&status.MPI_internal[0], &bytes, sizeof bytes);
}

inline bool is_cancelled(const MPI_Status& status) {
    return status.MPI_internal[2] != 0;
}
inline void set_cancelled(MPI_Status& status, bool cancelled) {
    status.MPI_internal[2] = cancelled ? 1 : 0;
}

/// Fills in a status unless the program ignores it. MPI_ERROR stays as it is, as the standard asks.
inline void describe_message(MPI_Status* status, int source, int tag, Count bytes) {
    if (!status)
        return;
    status->MPI_SOURCE = source;
    status->MPI_TAG = tag;
    set_bytes(*status, bytes);
    set_cancelled(*status, false);
}

/// What receiving from MPI_PROC_NULL gives.
inline void describe_no_message(MPI_Status* status) {
    describe_message(status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

constexpr MPI_Status empty_status{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, {}};

} // namespace cohort
