/// A session: a program's or a library's own use of MPI, with its own error handler.
///
/// Opening one is local. All sessions share one engine, which starts with the first and stays until the process exits.
#pragma once

#include "objects/error_handler.hpp"
#include "p2p/send_buffer.hpp"

namespace cohort {

class Session : public ErrorHandlerOwner {
public:
    Session(Ref<ErrorHandler> handler, int level);

    /// Whether a freed receive may have to wait for a message that has not been sent yet.
    enum class Senders : std::uint8_t { may_be_late, have_finished };

    /// Waits for the operations on its communicators whose requests the program has freed, and for nobody else.
    /// After the last session has closed, nothing that this process has sent depends on it any more.
    void close(Senders senders = Senders::may_be_late);
    bool is_closed() const { return is_closed_; }

    const int thread_level;
    Ref<SendBuffer> send_buffer;

private:
    static inline int open_count_ = 0;

    bool is_closed_ = false;
};

} // namespace cohort
