/// Notices the death of the launcher in a process that the kernel would not end with it.
#pragma once

namespace cohort {

/// While this is set, the process exits about a second after its launcher has gone. At other times it may be at work in
/// the background, after a job that ended well. A rank that lacks its agent also ends the job if it exits with 0
/// while this is set.
void set_ends_with_launcher(bool ends);

} // namespace cohort
