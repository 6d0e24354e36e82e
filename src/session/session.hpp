/// Opening and closing sessions. The first one starts the engine (engine/engine.hpp), which all of them share.
#pragma once

#include "comm/session.hpp"

namespace cohort {

/// Waits for no other process.
Ref<Session> open_session(Ref<ErrorHandler> handler, int thread_level);

/// Whether a freed receive may have to wait for a message that has not been sent yet.
enum class Senders : std::uint8_t { may_be_late, have_finished };

/// Waits for the operations on its communicators whose requests the program has freed, and for nobody else. After the
/// last session has closed, nothing that this process has sent depends on it any more.
void close_session(Session& session, Senders senders = Senders::may_be_late);

} // namespace cohort
