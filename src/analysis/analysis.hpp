/// Turns the profile and the checks on and off, as the settings say. Without those, none of this layer runs.
#pragma once

#include "comm/communicator.hpp"

namespace cohort::analysis {

class BufferCheck;
class MessageCheck;
class Profiler;

// Each is null unless its setting is on. They are made with the first session, and stay until the process exits.
inline constinit Profiler* profiler = nullptr;
inline constinit BufferCheck* buffer_check = nullptr;
inline constinit MessageCheck* message_check = nullptr;

/// Whether the program's calls must be observed (api/observed_call.hpp).
inline bool is_active() {
    return profiler || message_check;
}

/// Before MPI_Init first makes progress, since a quicker rank may already have sent a message with its note.
void start();
/// Collective, at the end of MPI_Init.
void note_world_started(Communicator& world);
/// Collective, in MPI_Finalize after its barrier.
void note_world_finished(Communicator& world);
/// After any session has been opened or closed.
void note_sessions(bool any_is_open);

/// For MPI_Pcontrol, which may come before the first session.
void set_profile_wanted(bool is_wanted);

} // namespace cohort::analysis
