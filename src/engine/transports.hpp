/// The transports of this process, and the choice of one for each peer.
///
/// Outside src/transport, only this, its source file and engine/fast_path.hpp name a particular transport.
#pragma once

#include "registry/settings.hpp"
#include "runtime/launcher.hpp"
#include "transport/shm/transport.hpp"

#include <optional>

namespace cohort {

class ProcessTable;

/// The kind of connection that the fast path sends through.
using FastConnection = shm::Connection;

/// Its transport owns it.
struct NewConnection {
    Connection* connection = nullptr;
    FastConnection* fast = nullptr; ///< The same object, if it is of that kind.
};

class Transports {
public:
    /// Opens those that COHORT_TRANSPORT allows and the job may need.
    Transports(const Launcher& launcher, ProcessTable& processes, Deliver& deliver, IsWellFormed& is_well_formed);

    /// Opens what the processes of other jobs need, some of which may be `on_other_hosts`. That changes the address.
    void open_to_other_jobs(bool on_other_hosts);

    /// This process's business card: its address on each transport, and its preferences.
    std::string address() const;
    /// Whether the process with that address finds its host oversubscribed.
    static bool finds_host_oversubscribed(std::string_view address);

    /// Connects through the best transport that both we and the peer's address offer. Throws if there is none.
    NewConnection connect(ProcessId process, std::string_view address);
    /// What stands for the connection to any process that has exited.
    static NewConnection connection_to_exited();
    NewConnection connect_to_self(ProcessId self);

    // These ask every transport (transport/transport.hpp).
    std::string describe() const;
    bool try_disconnect(ProcessId process);
    bool try_flush(bool finalizing);
    void set_finalized(bool finalized);
    std::optional<std::vector<PacketCount>> packet_counts() const;
    bool has_uncounted_events() const;

    /// Opens the shareable heap (ipc/shareable_heap.hpp), unless no peer is going to read from it.
    void open_heap() const;

    /// Null unless the network has RDMA, and carries the messages of a group that does or does not span hosts.
    RdmaDevice* rdma_device(bool spans_hosts) const;

    // For a writer's death in the middle of a packet (transport/shm/ring_repair.hpp).
    void repair_ring() { shared_memory_.repair().start(); }
    void repair_ring_if_stuck() { shared_memory_.repair().check(); }
    void answer_roll_calls() { shared_memory_.repair().answer_roll_calls(); }

    bool uses_network() const { return network_ != nullptr; }
    ipc::Doorbell& doorbell() const { return shared_memory_.doorbell(); }
    const ipc::Segment::Address& doorbell_segment() const { return shared_memory_.inbox_address(); }
    Activity& activity() const { return shared_memory_.activity(); }

private:
    friend class FastPath;

    const Launcher& launcher_;
    ProcessTable& processes_;
    Deliver& deliver_;
    IsWellFormed& is_well_formed_;
    std::unique_ptr<Transport> network_; ///< Null unless some peer may need it.
    const bool uses_loopback_only_ = network_ && !launcher_.job.spans_hosts() && settings().interface.empty();
    std::optional<ipc::DescriptorServer> descriptor_server_;
    shm::Transport shared_memory_; ///< Always there, since it holds the doorbell and connects this process to itself.
    Descriptor doorbell_socket_;
};

} // namespace cohort
