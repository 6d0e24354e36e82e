/// The way to targets by messages: the origin's side of rma/protocol.hpp.
///
/// An operation is a coroutine that ends when it is complete at the origin. Nothing is kept or sent for a target that
/// this process neither addresses nor locks.
#pragma once

#include "rma/server.hpp"

#include <map>

namespace cohort::rma {

class Client final : public Backend {
public:
    /// Every origin is a target too, so this starts the server, whose arguments these are.
    Client(Communicator& comm, void* base, Count bytes, const Regions* attached);

    bool is_direct() const override { return false; }
    void put(const Place& place, const Buffer& data, Request* request) override;
    void get(const Place& place, const Buffer& into, Request* request) override;
    void update(const Place& place, const Update& update, Request* request) override;
    void lock(int rank, LockMode mode) override;
    void unlock(int rank, LockMode mode) override;
    void flush(int rank, Reach reach) override;
    void poll() override { progress_or_yield(); }
    void close() override { server_.stop(); }

private:
    struct Operation;
    struct Transfer;

    struct Target {
        int rank = 0;
        Count orders = 0; ///< How many it has been sent.
        bool has_unconfirmed_writes = false;
        bool is_locked = false;
        List<Operation> pending; ///< Oldest first.
    };

    Target& target(int rank);
    template <typename Visit>
    void for_targets(int rank, const Visit& visit);

    void lock_all();
    void start(Transfer transfer, Request* request);
    void command(Target& target, Action action, LockMode mode = LockMode::shared);
    void launch(Target& target, Task task, Request* request);
    void await_operations(int rank);

    Task send_order(Target& target, Buffer message);
    Task run_command(Target& target, Action action, LockMode mode);
    Task run_transfer(Target& target, Transfer transfer);

    Communicator& comm_;
    bool is_dynamic_;
    Server server_;
    std::map<int, Target> targets_;
    Completion greetings_;
    int pending_count_ = 0;
    Count launched_count_ = 0;
};

} // namespace cohort::rma
