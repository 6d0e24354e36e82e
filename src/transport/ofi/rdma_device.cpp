#include "transport/ofi/rdma_device.hpp"

#include "registry/tunables.hpp"

#include <algorithm>

namespace cohort::ofi {
namespace {

struct Region final : ExposedRegion {
    std::vector<Owned<fid_mr>> registrations;
};

/// In bytes, over all the forms that `op` is used in.
Count query_limit(const Endpoint& endpoint, AtomicOp op, fi_datatype type) {
    const auto query = [&](std::uint64_t form) -> Count {
        fi_atomic_attr limits{};
        if (fi_query_atomic(endpoint.domain(), type, to_libfabric(op), &limits, form) != 0 || limits.size == 0)
            return 0;
        return static_cast<Count>(std::min(limits.count, bounce_limit / limits.size) * limits.size);
    };
    switch (op) {
    case AtomicOp::compare_and_swap: return query(FI_COMPARE_ATOMIC);
    case AtomicOp::read: return query(FI_FETCH_ATOMIC);
    default: return std::min(query(FI_FETCH_ATOMIC), query(0));
    }
}

} // namespace

RdmaDevice::RdmaDevice(std::deque<Endpoint>& endpoints) : endpoints_(endpoints) {
    const Endpoint& endpoint = endpoint_;
    using enum Representation;
    for (const Representation type : {int32, uint32, int64, uint64}) {
        const std::optional<fi_datatype> name = to_libfabric(type);
        if (!name || !endpoint.offer().has_atomics() || query_limit(endpoint, AtomicOp::compare_and_swap, *name) == 0)
            continue;
        for (int op = 0; op <= static_cast<int>(AtomicOp::compare_and_swap); ++op)
            atomic_limits_[{type, AtomicOp(op)}] = query_limit(endpoint, AtomicOp(op), *name);
    }
}

std::unique_ptr<ExposedRegion> RdmaDevice::expose(std::span<std::byte> memory) {
    auto region = std::make_unique<Region>();
    RemoteRegion& remote = region->remote;
    remote.base = reinterpret_cast<std::uintptr_t>(memory.data());
    const std::size_t most = has_coherent_atomics() || atomic_limits_.empty() ? remote.keys.size() : 1;
    for (Endpoint& endpoint : endpoints_) {
        if (remote.key_count == most || !endpoint.offer().has_rdma() ||
            endpoint.offer().link_speed != endpoint_.offer().link_speed)
            break;
        endpoint.in_use = true; // A provider that emulates RDMA does so when it is polled.
        remote.keys.at(remote.key_count++) =
            fi_mr_key(region->registrations.emplace_back(endpoint.expose(memory)).get());
    }
    return region;
}

Count RdmaDevice::atomic_limit(AtomicOp op, Representation type) const {
    const auto found = atomic_limits_.find({type, op});
    return found == atomic_limits_.end() ? 0 : found->second;
}

/// These two carry atomics in messages, and apply them with the processor's atomic instructions.
bool RdmaDevice::has_coherent_atomics() const {
    const Offer& offer = endpoint_.offer();
    return tunables.ofi_coherent_atomics != 0 &&
           (offer.info->ep_attr->protocol == FI_PROTO_RXM || offer.provider() == "efa");
}

RdmaPath& RdmaDevice::loopback() {
    if (!loopback_)
        loopback_.emplace(endpoint_, endpoint_.insert_address(endpoint_.address()), 0);
    return *loopback_;
}

void RdmaDevice::check_loopback() const {
    if (loopback_ && loopback_->error() != 0)
        fail(MPI_ERR_OTHER, "libfabric's provider {} cannot update this process's own window: {}",
             endpoint_.offer().provider(), describe(loopback_->error()));
}

} // namespace cohort::ofi
