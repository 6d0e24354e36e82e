/// The target's side of rma/protocol.hpp. It runs from progress, so while any thread of this process is inside MPI.
///
/// Each origin has a coroutine of its own, so one that waits for the lock, or is slow with its data, holds up no other.
/// The operations that it sends meanwhile wait as unexpected messages, which flow control keeps bounded. An update is
/// atomic because each chunk is applied under the library's lock.
#pragma once

#include "rma/protocol.hpp"
#include "rma/regions.hpp"
#include "rma/ticket_lock.hpp"

#include <list>

namespace cohort {
class Receive;
} // namespace cohort

namespace cohort::rma {

class TargetHandler {
public:
    /// `attached` is null unless the window is dynamic. It and `comm` must outlive the handler.
    TargetHandler(Communicator& comm, void* base, Count bytes, const Regions* attached);

    /// Must be called before destruction, and only when no origin has any operation left to send.
    void stop();

private:
    /// A coroutine that lives as long as the handler, and keeps one receive posted.
    struct Listener {
        Task task;
        Completion arrival;
        Receive* posted = nullptr; ///< Valid while `arrival` is not done.
    };

    struct LockWaiter : Hook<LockWaiter> {
        TicketLock::Ticket ticket{};
        Completion admission;
    };

    Awaiting listen(Listener& listener, const Pattern& pattern, const Buffer& into, MPI_Status* status);
    Task accept_origins(Listener& listener);
    Task serve(Listener& listener, int origin);
    Task transfer(const OperationMessage& operation, const Exchange& exchange);
    static Task update(const OperationMessage& operation, const Exchange& exchange, Buffer target);
    Task acquire(LockMode mode);
    Task try_acquire_shared(const Exchange& exchange);
    void release(LockMode mode);

    Communicator& comm_;
    void* base_;
    Count bytes_; ///< All addresses, in a dynamic window.
    const Regions* attached_;
    std::list<Listener> listeners_;
    Completion running_; ///< Counts the listeners' tasks.
    bool stopping_ = false;
    TicketLock lock_{};
    List<LockWaiter, LockWaiter> lock_waiters_;
};

} // namespace cohort::rma
