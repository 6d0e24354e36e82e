/// The target's side of RDMA over libfabric: exposing memory, and what the provider's atomics can do.
///
/// Memory is exposed on the process's first endpoint, and on the equally fast ones that follow it, since a peer's route
/// may end at any of those. Two devices' atomics need not exclude each other either, so that takes coherent ones.
#pragma once

#include "transport/ofi/rdma_queue.hpp"

#include <map>

namespace cohort::ofi {

class RdmaDevice final : public cohort::RdmaDevice {
public:
    explicit RdmaDevice(std::deque<Endpoint>& endpoints);

    std::unique_ptr<ExposedRegion> expose(std::span<std::byte> memory) override;
    Count atomic_limit(AtomicOp op, Representation type) const override;
    bool has_coherent_atomics() const override;
    RdmaPath& loopback() override;

    /// Throws if an operation on this process's own memory has failed. Call this regularly.
    void check_loopback() const;

private:
    std::deque<Endpoint>& endpoints_;
    Endpoint& endpoint_ = endpoints_.front();
    std::map<std::pair<Representation, AtomicOp>, Count> atomic_limits_;
    std::optional<RdmaQueue> loopback_;
};

} // namespace cohort::ofi
