/// Keeps this rank's notice on mpirun's board (control/wait_state.hpp) up to date. Under another launcher it does
/// nothing.
#pragma once

namespace cohort {

void note_opened();

/// Call this when a session's sends have been waited for.
void note_closed(bool was_last);

} // namespace cohort
