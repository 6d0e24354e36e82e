/// Puts, gets and accumulates that the network carries out on a target's part (transport/rdma.hpp).
///
/// It takes what needs few accesses, and leaves the rest to its caller. An accumulate is a single atomic, and is held
/// back while an earlier one to the same bytes is in flight, since the network keeps no order.
#pragma once

#include "coll/membership.hpp"
#include "ipc/process_memory.hpp"
#include "rma/backend.hpp"
#include "transport/rdma.hpp"

#include <map>

namespace cohort::rma {

/// What the members of a window have exposed to the network. Empty if none has.
struct Exposure {
    RdmaDevice* device = nullptr; ///< This process's, if it has one.
    std::unique_ptr<ExposedRegion> own{};
    std::vector<RemoteRegion> regions{}; ///< By rank.
};

class RdmaOrigin {
public:
    /// `deferred_errors` gets the errors of the operations that have no request.
    RdmaOrigin(const Membership& members, Exposure exposure, Completion& deferred_errors)
        : processes_(members.processes), own_rank_(members.rank), exposure_(std::move(exposure)),
          deferred_errors_(deferred_errors) {}

    const Exposure& exposure() const { return exposure_; }
    bool has_region(int rank) const { return exposure_.device && exposure_.regions[rank].base != 0; }

    // Each is for a target that `has_region`, and returns false if it has done nothing. They may drop the lock.
    bool try_transfer(ipc::Direction direction, const TargetBuffer& target_buffer, const Buffer& own, Request* request);
    bool try_update(const TargetBuffer& target_buffer, const Update& update, Request* request);

    /// Waits for all that has been started so far towards a rank or `all_targets`.
    void await_operations(int rank, CompletionScope scope);
    /// The same for the updates of one rank.
    void await_updates(int rank);

private:
    struct Operation;
    struct InUpdates;

    struct Target {
        int rank = 0;
        // Each operation is in one of the first two lists. All are oldest first.
        List<Operation> using_origin_buffers;
        List<Operation> locally_complete;
        List<Operation, InUpdates> updates_in_flight;
        List<Operation, InUpdates> held_updates;
    };

    RdmaPath* path_to(int rank);
    Operation& add(int rank, Request* request, bool is_locally_complete);
    static bool is_being_updated(const Target& target, Count offset, Count bytes);
    void release_updates(Target& target);

    const Group processes_;
    const int own_rank_;
    Exposure exposure_;
    Completion& deferred_errors_;
    std::map<int, Target> targets_;
    Count started_count_ = 0;
    Count pending_count_ = 0;
};

} // namespace cohort::rma
