/// The origin's side of rma/protocol.hpp, which carries RMA operations in point-to-point messages.
///
/// An operation is a coroutine that ends on local completion. It has been started before its call first drops the lock.
/// Nothing is kept or sent for a target that this process does not address or lock by messages.
#pragma once

#include "rma/protocol.hpp"

#include <map>

namespace cohort::rma {

class MessageOrigin {
public:
    /// `deferred_errors` gets the errors of the operations that have no request.
    MessageOrigin(Communicator& comm, bool is_dynamic, Completion& deferred_errors)
        : comm_(comm), is_dynamic_(is_dynamic), deferred_errors_(deferred_errors) {}

    // As in a Backend.
    void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request);
    void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request);
    void update(const TargetBuffer& target_buffer, const Update& update, Request* request);

    /// False if the target has failed, or the lock is lost (rma/host_locks.hpp).
    bool lock(int rank, LockMode mode);
    /// Asks for a shared lock, if that is free. Once this has completed, `has_locked` tells.
    void start_try_lock(int rank);
    bool has_locked(int rank) { return target(rank).is_locked; }

    // Each takes a rank or `all_targets`, and sends nothing where there is nothing to do.
    void start_unlock(int rank, LockMode mode);
    void start_flush(int rank);
    /// Waits for all that has been started so far.
    void await_operations(int rank);

    /// Whether an operation that was sent to the target may not have taken effect yet.
    bool has_operations_under_way(int rank) const;

    /// Whether messages to the target would hold up nothing: it answers within `patience`, or the next flush has to
    /// wait for it anyway. No flush waits for an answer that is late.
    bool probe(int rank, Nanoseconds patience);
    /// Waits for the probes, and for all else that no flush waits for.
    void await_probes();

private:
    struct Operation;
    struct Transfer;

    struct Target {
        int rank = 0;
        Count sent_operations = 0; ///< The sequence number of the next one.
        bool has_unconfirmed_writes = false;
        bool is_locked = false;
        List<Operation> pending; ///< Oldest first.
        Task probe;              ///< The latest. There is one at a time.
        Completion probe_answered;
    };

    Target& target(int rank);
    template <typename Visit>
    void for_targets(int rank, const Visit& visit);

    void start(Transfer transfer, Request* request);
    void start_synchronization(Target& target, Opcode opcode, LockMode mode = LockMode::shared);
    void launch(Target& target, Task task, Request* request, bool is_transfer);

    Task send_operation(Target& target, Buffer message);
    Task run_synchronization(Target& target, Opcode opcode, LockMode mode);
    Task run_transfer(Target& target, Transfer transfer);

    Communicator& comm_;
    bool is_dynamic_;
    Completion& deferred_errors_;
    std::map<int, Target> targets_;
    Completion first_contacts_;
    Count pending_transfers_ = 0; ///< Not the synchronizations, since another thread may wait long for a lock.
    Count launched_count_ = 0;
};

} // namespace cohort::rma
