/// How providers are to size their queues for a job, which libfabric takes only from the environment.
///
/// The rxm layer over verbs gives each connection 128 receive buffers of 16 KiB, unless all share one queue of 4,096.
/// Its completion queue has an entry for each buffer and 128 for sends, for each of FI_UNIVERSE_SIZE peers, and the
/// provider cannot be opened if the device has no queue that long. More peers than that can still connect.
#pragma once

#include "transport/ofi/verbs_devices.hpp"

namespace cohort::ofi {

struct QueueSizes {
    int peers;
    bool shares_receive_queue;

    bool operator==(const QueueSizes&) const = default;
};

/// `limits` are those of the host's verbs devices, if it has any. Allows for what the user has set for the rxm layer.
QueueSizes size_queues(int job_size, const std::optional<QueueLimits>& limits);

/// Sets the variables that the user has not, for as long as it lives: jobs that this one spawns must not inherit them.
/// libfabric reads them from its first query until the endpoints are open.
class QueueEnvironment {
public:
    explicit QueueEnvironment(int job_size);
    QueueEnvironment(const QueueEnvironment&) = delete;
    QueueEnvironment& operator=(const QueueEnvironment&) = delete;
    ~QueueEnvironment();

private:
    void set(const char* name, int value);

    std::vector<const char*> names_;
};

} // namespace cohort::ofi
