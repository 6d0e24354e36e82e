/// The checks of a point-to-point call's buffer, rank and tag.
#pragma once

#include "api/arguments.hpp"
#include "api/buffer.hpp"
#include "api/lifetime.hpp"
#include "comm/communicator.hpp"

namespace cohort::api {

[[noreturn, gnu::cold]] void reject_rank(const Communicator& comm, const char* role, int rank);
[[noreturn, gnu::cold]] void reject_tag(int tag, const char* or_wildcard);

using TypeArgument = Argument<MPI_Datatype>;

/// An empty message needs no datatype: programs written for MPICH pass MPI_DATATYPE_NULL then.
[[gnu::always_inline]] inline Buffer checked_message(const void* base, Count count, TypeArgument datatype,
                                                     const char* name) {
    const Datatype* type = find(datatype.value);
    if (!type) [[unlikely]] {
        if (count != 0 || datatype.value != MPI_DATATYPE_NULL)
            HandleTable::reject(Kind::datatype, bits(datatype.value), datatype.name);
        type = &byte_type();
    }
    return checked_buffer(base, count, *type, name);
}

/// For a fast path: the message's size if MPI is initialized, the arguments are sound, and the datatype is predefined
/// and has no gaps. Otherwise, and if it is empty, a number that is 0 or at least 2^31.
[[gnu::always_inline]] inline std::uint64_t plain_bytes(const void* base, Count count, MPI_Datatype datatype) {
    const std::uintptr_t type = bits(datatype) - bits(MPI_DATATYPE_NULL);
    if (type >= Lifetime::plain_sizes.size() || reinterpret_cast<std::uintptr_t>(base) < first_valid_address ||
        count != static_cast<int>(count))
        return 0;
    return std::uint64_t{static_cast<std::uint32_t>(count)} * Lifetime::plain_sizes[type];
}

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

/// For a blocking call with MPI_PROC_NULL, which fails on a revoked communicator as it does in Open MPI.
[[gnu::cold, gnu::noinline]] inline void fail_if_revoked(const Communicator& comm) {
    if (const Error* revocation = comm.context.user.interruption_of(/*tag=*/0))
        throw Error(*revocation);
}

/// As `has_destination`, for a receive or a probe.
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
