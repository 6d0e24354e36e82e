/// The host's RDMA devices, as the kernel and libibverbs describe them. libfabric tells neither of a device that it
/// cannot use, nor how long a device's completion queue may be.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace cohort::ofi {

/// The names of those that have an active port.
std::vector<std::string> active_rdma_devices();

/// In entries.
struct QueueLimits {
    int completion_queue;
    int shared_receive_queue; ///< 0 if there can be none.
};

/// What every active verbs device can do. Nothing if there is none. This opens each device for a moment.
std::optional<QueueLimits> verbs_queue_limits();

} // namespace cohort::ofi
