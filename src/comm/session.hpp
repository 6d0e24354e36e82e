/// What an MPI_Session names: a program's or a library's own use of MPI. session/session.hpp opens and closes it.
#pragma once

#include "objects/error_handler.hpp"
#include "p2p/send_buffer.hpp"

namespace cohort {

struct Session : ErrorHandlerOwner {
    explicit Session(int level) : thread_level(level) {}

    const int thread_level;
    Ref<SendBuffer> send_buffer;
    bool is_closed = false;
};

} // namespace cohort
