/// The shared-memory back end, for targets whose memory is mapped here: loads, stores and atomic instructions, with no
/// help from the target. It serves a whole window, or some targets of a RoutingBackend.
///
/// Every operation is complete when its call returns. The locks lie in the host's segment, behind any data.
#pragma once

#include "ipc/segment.hpp"
#include "rma/backend.hpp"
#include "rma/host_locks.hpp"

#include <optional>
#include <span>
#include <vector>

namespace cohort::rma {

/// What this process has mapped of a window.
struct HostMemory {
    std::optional<ipc::Segment> segment;
    std::vector<int> sharers;      ///< The ranks that map the segment, ascending. Just this process if there is none.
    Control* controls = nullptr;   ///< In the segment, one for each sharer.
    bool holds_parts = false;      ///< Whether the sharers' parts are there too. Otherwise each has its own to itself.
    bool is_exposed = false;       ///< Whether this process's part is exposed to the network too.
    std::vector<std::byte*> bases; ///< By rank, for the parts that are mapped here.
};

class SharedMemoryBackend final : public Backend {
public:
    SharedMemoryBackend(const Membership& members, HostMemory memory);
    ~SharedMemoryBackend() override;

    bool is_shared_memory() const override { return shares_parts_; }
    bool maps(int rank) const { return shares_parts_ ? locks_.has(rank) : rank == own_rank_; }
    std::byte* own_base() const { return bases_[own_rank_]; }
    HostLocks& locks() { return locks_; }

    // For a target that it `maps`.
    void put(const TargetBuffer& target_buffer, const Buffer& data, Request* request) override;
    void get(const TargetBuffer& target_buffer, const Buffer& into, Request* request) override;
    void update(const TargetBuffer& target_buffer, const Update& update, Request* request) override;

    // For a rank that shares the segment, or all of those.
    void lock(int rank, LockMode mode) override;
    void unlock(int rank, LockMode mode) override;
    void flush(int rank, CompletionScope scope) override;
    void poll() override;

private:
    void update_in_batches(const TargetBuffer& target_buffer, const Update& update);
    std::span<const int> ranks_meant_by(const int& rank) const;

    std::optional<ipc::Segment> segment_;
    std::vector<std::byte*> bases_;
    HostLocks locks_;
    int own_rank_;
    bool shares_parts_;
    bool is_exposed_;
    bool has_unfenced_stores_ = false;
    unsigned polls_ = 0;
};

} // namespace cohort::rma
