/// What this process does about the jobs that it has met: it watches them while it is connected, and then forgets them.
///
/// It is *connected* to a foreign process while they share a communicator that is neither disconnected nor finalized.
/// If such a process dies, this job ends too, unless it tolerates faults. A process is forgotten when no communicator
/// or group has it, and it has exited or was never talked to: one that lives on keeps its half of the sequence numbers,
/// and may be met again.
#pragma once

#include "comm/communicator.hpp"
#include "ipc/stream.hpp"

namespace cohort {

/// As ProcessTable::add. A communicator must take the process in before the lock is next dropped.
ProcessId introduce(ProcessName name, int job_size, ForeignProcess description);

/// Connects to a process that cannot have finalized. If it is foreign and has exited, that is reported as its failure.
void expect_running(ProcessId process);

bool is_connected_to(ProcessId foreign);
bool is_connected_to_any();
std::vector<ProcessId> connected_processes();

/// The stream to the mpirun of a job that this process has spawned (control/spawn.hpp).
struct Lifeline {
    ipc::Stream stream;
    bool is_supervised;            ///< Whether this job's mpirun waits for that one, and takes its status.
    bool has_disconnected = false; ///< From some communicator with that job. Freeing one does not count.
};

/// Keeps it until that job ends, or this process has disconnected from it.
void hold_lifeline(JobId spawned, Lifeline lifeline);
/// For a process that has finalized. Waits for the jobs that nobody else would wait for, and fails if one does.
void release_lifelines();

/// Call this when `comm` has been marked as disconnected.
void note_disconnect(const Communicator& comm);

/// Acts on the communicators that have come or gone. This also happens periodically.
void review_other_jobs();

} // namespace cohort
