/// The target's side of RDMA over libfabric: exposing memory, and what the provider's atomics can do.
///
/// Memory is exposed on one endpoint, which is the process's first.
#pragma once

#include "transport/ofi/rdma_queue.hpp"

#include <map>

namespace cohort::ofi {

class RdmaDevice final : public cohort::RdmaDevice {
public:
    explicit RdmaDevice(Endpoint& endpoint);

    std::unique_ptr<ExposedRegion> expose(std::span<std::byte> memory) override;
    Count atomic_limit(AtomicOp op, Representation type) const override;
    bool has_coherent_atomics() const override;
    RdmaPath& loopback() override;

    /// Throws if an operation on this process's own memory has failed. Call this regularly.
    void check_loopback() const;

private:
    Endpoint& endpoint_;
    std::map<std::pair<Representation, AtomicOp>, Count> atomic_limits_;
    std::optional<RdmaQueue> loopback_;
};

} // namespace cohort::ofi
