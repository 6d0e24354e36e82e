/// Keeps this rank's entry in mpirun's wait-state table (control/wait_state.hpp) up to date. Under another launcher it
/// does nothing.
#pragma once

namespace cohort {

void note_session_opened();

/// Call this when the session's sends have been waited for.
void note_session_closed(bool was_last);

} // namespace cohort
