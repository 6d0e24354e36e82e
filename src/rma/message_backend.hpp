/// The message back end: the origin's side of rma/protocol.hpp, which carries RMA operations in point-to-point
/// messages.
///
/// An operation is a coroutine that ends on local completion. Nothing is kept or sent for a target that this process
/// neither addresses nor locks.
#pragma once

#include "rma/target_handler.hpp"

#include <map>

namespace cohort::rma {

class MessageBackend final : public Backend {
public:
    /// Every origin is a target too, so this also starts a TargetHandler with these arguments.
    MessageBackend(Communicator& comm, void* base, Count bytes, const Regions* attached);

    bool is_shared_memory() const override { return false; }
    void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) override;
    void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) override;
    void update(const TargetBuffer& target_buffer, const Update& update, Request* request) override;
    void lock(int rank, LockMode mode) override;
    void unlock(int rank, LockMode mode) override;
    void flush(int rank, CompletionScope scope) override;
    void poll() override { progress_or_yield(); }
    void close() override { target_handler_.stop(); }

private:
    struct Operation;
    struct Transfer;

    struct Target {
        int rank = 0;
        Count sent_operations = 0; ///< The sequence number of the next one.
        bool has_unconfirmed_writes = false;
        bool is_locked = false;
        List<Operation> pending; ///< Oldest first.
    };

    Target& target(int rank);
    template <typename Visit>
    void for_targets(int rank, const Visit& visit);

    void lock_all();
    void start(Transfer transfer, Request* request);
    void start_synchronization(Target& target, Opcode opcode, LockMode mode = LockMode::shared);
    void launch(Target& target, Task task, Request* request, bool is_transfer);
    void await_operations(int rank);

    Task send_operation(Target& target, Buffer message);
    Task run_synchronization(Target& target, Opcode opcode, LockMode mode);
    Task run_transfer(Target& target, Transfer transfer);

    Communicator& comm_;
    bool is_dynamic_;
    TargetHandler target_handler_;
    std::map<int, Target> targets_;
    Completion first_contacts_;
    int pending_transfers_ = 0; ///< Not the synchronizations, since another thread may wait long for a lock.
    Count launched_count_ = 0;
};

} // namespace cohort::rma
