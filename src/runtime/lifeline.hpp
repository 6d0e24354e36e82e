/// Notices the death of the launcher in a process that the kernel would not end with it.
#pragma once

namespace cohort {

/// Has PMIx's thread call `act`, without the lock, about a second after the launcher has gone. Does nothing in a
/// process that dies with its parent, as those do that mpirun starts itself.
void when_launcher_is_lost(void (*act)());

} // namespace cohort
