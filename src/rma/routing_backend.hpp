/// The back end for a window whose parts are not all in shared memory. It chooses a route for each operation:
///
///   the target's part is                       put, get                 accumulate    lock
///   this process's, or in the host's segment   shared memory            shared memory directly
///   private, and its locks are in the segment  single copy or messages  messages      directly
///   elsewhere                                  messages                 messages      messages
///
/// Where the network has RDMA, that replaces messages for the puts, gets and accumulates that suit it. A type that is
/// reserved for the network's device (rma/device_atomics.hpp) is never updated through shared memory.
///
/// The accumulates to one target change their route only when the earlier ones have taken effect, which keeps them in
/// order. Puts and gets have no order, so each may take the cheaper route, or fall back on messages. A lock is released
/// only when all routes have completed.
#pragma once

#include "rma/message_origin.hpp"
#include "rma/rdma_origin.hpp"
#include "rma/shared_memory_backend.hpp"
#include "rma/single_copy_origin.hpp"
#include "rma/target_handler.hpp"

namespace cohort::rma {

class RoutingBackend final : public Backend {
public:
    /// What a dynamic window has besides. Both are null in any other.
    struct Dynamic {
        const Regions* attached = nullptr;
        RegionTable* published = nullptr; ///< Null too if there is no segment.
    };

    /// Every origin is a target too, so this starts a TargetHandler for the `own_bytes` of this process's part.
    RoutingBackend(Communicator& comm, HostMemory memory, Count own_bytes, Dynamic dynamic,
                   const std::vector<SingleCopyOrigin::Target>& single_copy_targets, Exposure exposure);

    bool is_shared_memory() const override { return false; }
    void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) override;
    void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) override;
    void update(const TargetBuffer& target_buffer, const Update& update, Request* request) override;
    void lock(int rank, LockMode mode) override;
    void unlock(int rank, LockMode mode) override;
    void flush(int rank, CompletionScope scope) override;
    void poll() override;
    void publish_regions() override;
    void prepare_to_close() override { messages_.await_probes(); }
    void close() override { target_handler_.stop(); }

private:
    bool is_mapped(const TargetBuffer& target_buffer) const;
    void transfer(Direction direction, const TargetBuffer& target_buffer, const Buffer& own, Request* request);
    void update_remotely(const TargetBuffer& target_buffer, const Update& update, Request* request);
    bool is_waiting(int rank) const;
    bool has_failed(int rank) const { return engine().processes.has_failed(members_[rank]); }
    bool prefers_messages(const TargetBuffer& target_buffer);
    void send(Direction direction, const TargetBuffer& target_buffer, const Buffer& own, Request* request);
    void send_refused_copies();
    void complete_direct_operations(int rank);
    void lock_all();

    const Group members_;
    Dynamic dynamic_;
    SharedMemoryBackend shared_memory_;
    HostLocks& locks_;
    SingleCopyOrigin single_copy_;
    RdmaOrigin rdma_;
    MessageOrigin messages_;
    TargetHandler target_handler_;
};

} // namespace cohort::rma
