/// Which of libfabric's providers this process should use, and on which interfaces.
///
/// Addresses come from the interfaces themselves and never from the host's name, which may resolve to an address that
/// packets do not come from, or not at all.
#pragma once

#include "base/ip_address.hpp"
#include "runtime/job.hpp"
#include "transport/ofi/library.hpp"

#include <optional>
#include <string>
#include <vector>

namespace cohort::ofi {

/// One provider on one interface.
struct Offer {
    Owned<fi_info> info;
    std::string interface;
    std::optional<Subnet> subnet; ///< Nothing on a network that has no IP addresses.
    int distance = 0;             ///< From the caller's cores to the device. Lower is nearer.
    std::uint64_t link_speed = 0; ///< In bits a second, or 0 if that is not known.
    int standing = 0;             ///< Of its provider among the others. Lower is better.

    std::string_view provider() const { return info->fabric_attr->prov_name; }
    bool is_private_bridge() const;
    bool is_for_special_hardware() const;
    /// Whether an arrival makes its completion queue's descriptor readable. That of the PSM providers tells only of
    /// what a poll has already found. EFA arms its device again only within fi_cq_sread, and not in fi_trywait.
    bool can_wake_sleeper() const { return !provider().starts_with("psm") && provider() != "efa"; }
    /// Whether windows are to use its reads and writes, and its atomics.
    bool has_rdma() const { return (info->caps & FI_RMA) != 0; }
    bool has_atomics() const { return has_rdma() && (info->caps & FI_ATOMIC) != 0; }
};

/// The offers worth opening, grouped by provider, the best first. A group begins with this rank's own device. Never
/// empty: it throws the reason instead. Honours FI_PROVIDER and COHORT_INTERFACE.
std::vector<std::vector<Offer>> find_offers(const Job& job, bool job_spans_hosts);

/// The name of an RDMA device of this host that has an active port, if there is one.
std::optional<std::string> active_rdma_device();

} // namespace cohort::ofi
