/// Works out what a rank's blocked threads wait for: in words, and as its edges in the job's wait-for graph.
///
/// The edges err on the side of too many. One too many hides a deadlock for a while, but one too few ends a healthy
/// job.
#pragma once

#include <span>

namespace cohort {

struct IdleWait;
struct WaitReport;
class WaitStates;

/// Fills all of `report` but the stacks, as if no thread but those of `waits` could call MPI.
void describe_waits(std::span<const IdleWait* const> waits, const WaitStates& states, WaitReport& report);

} // namespace cohort
