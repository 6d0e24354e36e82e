/// For a rank whose launcher would take an exit with status 0 for success, though the rank has not finalized.
#pragma once

namespace cohort {

/// While this is set, such an exit ends the job with a message.
void set_must_finalize(bool must);

} // namespace cohort
