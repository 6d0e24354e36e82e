/// Works out what a blocked thread waits for: in words, and as its edges in the job's wait-for graph.
///
/// The edges err on the side of too many. One too many hides a deadlock for a while, but one too few ends a healthy
/// job.
#pragma once

namespace cohort {

struct IdleWait;
struct WaitReport;
class WaitStates;

/// Fills all of `report` but the stack, as if no other thread could call MPI.
void describe_wait(const IdleWait& wait, const WaitStates& states, WaitReport& report);

} // namespace cohort
