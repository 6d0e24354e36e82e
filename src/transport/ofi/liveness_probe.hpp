/// A liveness probe: tells a peer that only computes from one that has exited or been cut off.
///
/// Outside MPI a process answers nothing, so its silence proves nothing. But its kernel does answer: each process keeps
/// a listening TCP socket that it never accepts from, and a probe connects to that. A probe sends no data, so the
/// socket's queue never fills. A refusal is no proof of an exit, since a firewall can send the same reset.
#pragma once

#include "base/clock.hpp"
#include "transport/ofi/tcp.hpp"

namespace cohort::ofi {

/// Probes one peer whenever that has been silent for a while.
class LivenessProbe {
public:
    enum class Verdict : std::uint8_t { none, alive, refused, unreachable };

    /// Gives up after `timeout` without an answer, or never if that is 0.
    LivenessProbe(const IpAddress& address, std::uint16_t port, Nanoseconds timeout);

    /// A frame has come from the peer.
    void note_heard(Nanoseconds time);

    /// Call this regularly. Only the time of unanswered probes counts against the peer, so a caller may stay away for
    /// as long as it likes. If `urgent`, a silence of a few milliseconds is reason enough to probe.
    Verdict check(Nanoseconds time, bool urgent);

private:
    void start_probe(Nanoseconds time);
    void end_probe();

    /// The timeout is cut into this many intervals. The first passes without a probe, and each later one has one.
    static constexpr int intervals = 8;
    static inline int open_probes_ = 0;

    IpAddress address_;
    std::uint16_t port_;
    bool gives_up_;
    Nanoseconds interval_;
    Nanoseconds last_heard_;
    Nanoseconds last_answer_;
    std::optional<TcpConnection> probe_;
    Nanoseconds probe_start_ = 0;
    int unanswered_ = 0;
};

} // namespace cohort::ofi
