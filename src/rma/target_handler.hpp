/// The target's side of rma/protocol.hpp. It runs from progress, and so never blocks.
///
/// Each origin has a coroutine of its own, so one that waits for a lock, or is slow with its data, holds up no other.
/// The operations that it sends meanwhile wait as unexpected messages, which flow control keeps bounded.
///
/// It takes the same locks as the origins on this host. An update to private memory is atomic because each chunk is
/// applied under the library's lock, and one to shared memory because it uses the same means as they do.
/// Types that are reserved for a network device go through that (rma/device_atomics.hpp).
#pragma once

#include "rma/host_locks.hpp"
#include "rma/protocol.hpp"
#include "rma/rdma_origin.hpp"
#include "rma/regions.hpp"

#include <list>

namespace cohort {
class Receive;
} // namespace cohort

namespace cohort::rma {

class TargetHandler {
public:
    /// The memory that this process exposes.
    struct Part {
        void* base;
        Count bytes;             ///< All addresses, in a dynamic window.
        const Regions* attached; ///< Null unless the window is dynamic.
        bool is_shared;          ///< Whether other processes update it too.
        const Exposure* exposure;
    };

    /// What the arguments refer to must outlive the handler.
    TargetHandler(Communicator& comm, HostLocks& locks, const Part& part);

    /// Must be called before destruction, and only when no origin has any operation left to send.
    void stop();

private:
    /// A coroutine that lives as long as the handler, and keeps one receive posted.
    struct Listener {
        Task task;
        Completion arrival;
        Receive* posted = nullptr; ///< Valid while `arrival` is not done.
    };

    Awaiting listen(Listener& listener, const Pattern& pattern, const Buffer& into, MPI_Status* status);
    Task accept_origins(Listener& listener);
    Task serve(Listener& listener, int origin);
    Task transfer(const OperationMessage& operation, const Exchange& exchange);
    Task update(const OperationMessage& operation, const Exchange& exchange, Buffer target);
    Task lock(const Exchange& exchange, LockMode mode, bool may_wait, std::optional<LockMode>& held);
    void give_up_on(int origin, std::optional<LockMode> held);

    Communicator& comm_;
    HostLocks& locks_;
    Part part_;
    std::list<Listener> listeners_;
    Completion running_; ///< Counts the listeners' tasks.
    bool stopping_ = false;
};

} // namespace cohort::rma
