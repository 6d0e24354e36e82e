/// Keeps ranks out of MPI until the others have finished.
///
/// No case here judges a time. A rank that is away waits in meet(), and if the others cannot finish without it, its
/// case fails after the generous limit of eventually().
#pragma once

#include "support/mpi_test.hpp"
#include "support/shared_file.hpp"

#include <cstddef>
#include <ostream>

/// Lets meet() work, without sending a message. main.cpp calls it.
void join_job(int ranks);

/// A barrier of the whole job, outside MPI.
void meet();

/// The ranks that are not away run `finish` while the others stay out of MPI. Those run it afterwards.
template <typename Finish>
void finish_without(bool is_away, const Finish& finish) {
    meet();
    if (!is_away)
        finish();
    meet();
    if (is_away)
        finish();
}

/// Waits outside MPI until a receive buffer holds what is `expected`. A program may not look at the buffer of a pending
/// operation, but nothing else shows progress when every rank is away.
[[nodiscard]] bool arrives_unattended(const void* buffer, const void* expected, std::size_t bytes);

/// Which end of a message stays out of MPI.
enum class Away { sender, receiver, both };

inline bool is_own_end(Away away, bool is_sender) {
    return away != (is_sender ? Away::receiver : Away::sender);
}

inline std::ostream& operator<<(std::ostream& out, Away away) {
    return out << (away == Away::sender ? "sender" : away == Away::receiver ? "receiver" : "both");
}
