/// Decides whether a peer on the network is alive, has exited after finalizing, or has failed.
///
/// It weighs the provider's errors, a liveness probe and a delivery check. Neither an error nor a refused probe proves
/// an orderly exit. That also takes the shutdown frame that a process sends as it finalizes.
#pragma once

#include "transport/ofi/address.hpp"
#include "transport/ofi/delivery_check.hpp"
#include "transport/ofi/liveness_probe.hpp"

namespace cohort::ofi {

class FailureDetector {
public:
    /// An error is often just the first sign that the peer is ending, which is for its launcher to report.
    static constexpr Nanoseconds grace_period = 2 * second;

    /// What the connection knows at the time of a check.
    struct Evidence {
        long provider_error;     ///< Or 0.
        bool has_ever_heard;     ///< Whether any frame has come from the peer.
        bool has_heard_lately;   ///< Since the previous check.
        bool peer_has_shut_down; ///< And all that it sent before has arrived.
        bool needs_peer;         ///< Whether anything is unsent, unacknowledged or in the middle of a transfer.
        bool is_receiving;       ///< Whether a transfer from the peer, or an access to its memory, is incomplete.
        bool is_urgent;          ///< Whether a few milliseconds of silence are reason enough to probe.
        bool awaits_delivery;    ///< Whether the peer's count of what it has received should be rising.
    };

    /// `key` is the peer's. If it `is_watched`, the launcher ends or tells this process when it dies.
    FailureDetector(const EndpointAddress& peer, std::uint64_t key, GlobalId self, bool is_watched);

    /// Call this regularly, after a poll that found nothing. Returns why the peer counts as failed, if it does. May
    /// raise `confirmed`, the count of what the peer has acknowledged.
    std::optional<std::string> check(Nanoseconds time, const Evidence& evidence, std::uint32_t& confirmed);

    bool is_watched() const { return is_watched_; }
    bool is_refused() const { return refused_since_ != 0; }
    bool peer_has_exited() const { return peer_has_exited_; }

private:
    /// False if the peer's host is unreachable.
    bool probe(Nanoseconds time, const Evidence& evidence);
    std::optional<std::string> judge(Nanoseconds time, const Evidence& evidence);

    const bool is_watched_;
    const Nanoseconds timeout_;
    std::optional<LivenessProbe> probe_;
    std::optional<DeliveryCheck> delivery_check_;
    Nanoseconds refused_since_ = 0;   ///< 0 unless the latest probe was refused.
    Nanoseconds suspected_since_ = 0; ///< 0 unless the evidence says that the peer has failed.
    bool peer_has_exited_ = false;
};

} // namespace cohort::ofi
