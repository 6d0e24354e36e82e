/// The world model: one more session, with two communicators that are there from the start.
#pragma once

#include "comm/communicator.hpp"
#include "session/session.hpp"

namespace cohort {

struct World {
    /// Meets every other process of the job.
    World(const Ref<ErrorHandler>& handler, int thread_level);

    /// Meets them again, and so returns only when they have received all that they are going to.
    void finalize() const;

    Ref<Session> session;
    Ref<Communicator> comm_world;
    Ref<Communicator> comm_self;
};

} // namespace cohort
