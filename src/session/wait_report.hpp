/// Works out what a blocked thread waits for, in words and as the set of ranks that could release it.
///
/// The set errs on the large side: a rank too many hides a deadlock for a while, but one too few ends a healthy job.
#pragma once

namespace cohort {

struct Board;
class LongWait;
struct WaitReport;

/// Fills all of `report` but the stack and `has_other_threads`, which must be set already.
void describe_wait(const LongWait& wait, Board& board, WaitReport& report);

/// How many await MPI_Grequest_complete, which a thread may call whatever the program's thread level.
inline int pending_generalized_requests = 0;

} // namespace cohort
