/// How the members of a new intracommunicator learn of each other and of their context ids.
///
/// That is one allgather among the parent's members, which nothing beats until they are many thousands. From then on,
/// a rank's time and memory grow only with the new communicator and with the logarithm of the parent. Nothing here
/// needs the engine, so the tests run it on simulated machines.
#pragma once

#include "coll/team.hpp"

#include <span>

namespace cohort {

/// The team's members under the ids that they pass.
Task exchange_context_ids(Team team, ContextId own, Membership& result);

/// What each rank contributes to a split.
struct SplitEntry {
    ContextId context;
    int color;
    int key;
};

/// Limits a color to some of the processes. Any two of these are the same or have no process in common.
struct SplitDomain {
    const Group* processes = nullptr; ///< Null for all.
    GlobalId first{};                 ///< Of those, which names them to the other ranks.
};

/// The members that pass this rank's color, sorted by key and then by rank. None if that is MPI_UNDEFINED.
/// `may_span_hosts` is left to the caller, here and below.
Task split_members(Team team, SplitEntry own, SplitDomain domain, Membership& result);

/// The same from the entries of all `candidates`.
Membership members_with_color(const Membership& candidates, std::span<const SplitEntry> entries, int color,
                              const Group* within);

} // namespace cohort
