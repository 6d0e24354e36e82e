/// Keeps apart the programs that a script runs, one after another, as the same rank.
///
/// A rank's card outlasts its program, and sessions have no fence after which all cards are new. So each program takes
/// a turn, one more than its predecessor's, and does not look up a rank that is at an earlier turn. Ranks need not run
/// equally many programs: one that waits to make a communicator with a rank at a later turn skips ahead to that turn.
#pragma once

namespace cohort {

struct WaitStateTable;
struct WaitReport;

/// Call once this process has published its card. Ends the job if the rank's previous program is still inside MPI.
void take_turn(WaitStateTable& wait_states);

/// Call while the wait that `report` describes goes on.
void catch_up(WaitStateTable& wait_states, const WaitReport& report);

} // namespace cohort
