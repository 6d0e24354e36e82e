/// The world model: one more session, with two communicators that are there from the start.
#pragma once

#include "comm/communicator.hpp"
#include "session/session.hpp"

namespace cohort {

struct World {
    /// Synchronizes with every other process of the job, through the launcher's fence, and with its parents.
    World(const Ref<ErrorHandler>& handler, int thread_level);

    /// Has a barrier, and so returns only when the other processes have received all that they are going to.
    void finalize() const;

    Ref<Session> session;
    Ref<Communicator> comm_world;
    Ref<Communicator> comm_self;
    Ref<Communicator> comm_parent; ///< Of a spawned job, until the program has a handle for it.
};

} // namespace cohort
