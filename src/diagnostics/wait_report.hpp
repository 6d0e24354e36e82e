/// Works out what a blocked thread waits for, in words and as the set of ranks that could release it.
///
/// The set errs on the large side: a rank too many hides a deadlock for a while, but one too few ends a healthy job.
#pragma once

namespace cohort {

struct WaitStateTable;
class LongWait;
struct WaitReport;

/// Fills all of `report` but the stack, as if no other thread could call MPI.
void describe_wait(const LongWait& wait, WaitStateTable& wait_states, WaitReport& report);

} // namespace cohort
