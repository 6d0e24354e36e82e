/// How a message is addressed, and how a receive says which it wants.
#pragma once

#include "base/types.hpp"

#include <mpi.h>

#include <cstdint>

namespace cohort {

/// Names a matching context of the receiving process, which chose it (p2p/context.hpp).
enum class MatchingId : std::uint64_t {};

/// Never negative. The program's tags fit an int; the library's own use all the bits (comm/tags.hpp).
using Tag = std::int64_t;

class MatchingContext;

struct Envelope {
    ProcessId destination;
    int source; ///< The sender as the receiver's patterns name it: see MatchingContext::sender_of.
    MatchingId matching;
    Tag tag;
    const MatchingContext* own; ///< The sender's counterpart of `matching`, which knows of interruptions.
};

enum class SendMode : std::uint8_t {
    standard,
    synchronous,
    nonblocking, ///< Standard, but it may be held back for a bundle, since the program must call again to wait.
    buffered,    ///< Standard, of a copy whose original the program has been told is sent.
};

struct Pattern {
    int source; ///< Or MPI_ANY_SOURCE.
    Tag tag;    ///< Or MPI_ANY_TAG.

    bool matches(int message_source, Tag message_tag) const {
        return (source == message_source || source == MPI_ANY_SOURCE) && (tag == message_tag || tag == MPI_ANY_TAG);
    }
    bool operator==(const Pattern&) const = default;
};

} // namespace cohort
