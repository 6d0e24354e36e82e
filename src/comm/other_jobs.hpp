/// What this process does about the jobs that it has met: it watches them while it is connected, and then forgets them.
///
/// It is *connected* to a foreign process while they share a communicator that is neither disconnected nor finalized.
/// If such a process dies, this job ends too. A process is forgotten when no communicator or group has it, and it has
/// exited or was never talked to: one that lives on keeps its half of the sequence numbers, and may be met again.
#pragma once

#include "engine/process_table.hpp"
#include "ipc/stream.hpp"

namespace cohort {

/// As ProcessTable::add. A communicator must take the process in before the lock is next dropped.
ProcessId introduce(ProcessName name, int job_size, ForeignProcess description);

bool is_connected_to(ProcessId foreign);

/// Keeps the stream to the mpirun of a spawned job (control/spawn.hpp) for as long as this process is connected to it.
void hold_lifeline(JobId spawned, ipc::Stream lifeline);

/// Acts on the communicators that have come or gone. This also happens periodically.
void review_other_jobs();

} // namespace cohort
