/// Noticing packets that are lost between two live processes, to a firewall or with a connection that was reset.
///
/// A provider need not report either, and the other host still answers probes. So a process that has long had no
/// confirmation asks the other, beside libfabric, how much has arrived. That one answers only while it is inside MPI
/// and has nothing to take in. If the answer then stays short, the rest is not on its way.
#pragma once

#include "base/clock.hpp"
#include "base/types.hpp"
#include "transport/ofi/tcp.hpp"

#include <functional>

namespace cohort::ofi {

/// Questions one process.
class Audit {
public:
    /// An answer is the same with the count filled in.
    struct Question {
        std::uint64_t key; ///< That of the process which is asked.
        ProcessId asker;
        std::uint32_t received = 0;
    };

    Audit(const IpAddress& address, std::uint16_t desk, Question question, Nanoseconds timeout);

    /// Call this regularly. `is_in_doubt` says that the process should get more than `confirmed` packets and bodies,
    /// which an answer may raise. Returns whether it has waited for the whole timeout without getting any.
    bool finds_loss(Nanoseconds time, bool is_in_doubt, std::uint32_t& confirmed);

private:
    std::optional<std::uint32_t> try_get_answer(Nanoseconds time);
    void hang_up();

    /// The timeout is one interval of doubt, and the others with an answer each.
    static constexpr int intervals = 8;
    static inline int open_calls_ = 0;

    IpAddress address_;
    std::uint16_t desk_;
    Question question_;
    Nanoseconds interval_;
    std::optional<Call> call_;
    bool has_asked_ = false;
    Nanoseconds interval_start_ = now();
    std::uint32_t last_confirmed_ = 0;
    int short_answers_ = 0;
};

/// Answers the audits of other processes. It is not the beacon, whose queue a process that computes must never fill.
class Desk {
public:
    Desk(const IpAddress& address, std::uint64_t key) : listener_(address), key_(key) {}
    std::uint16_t port() const { return listener_.port(); }

    /// Call this regularly, but only after a poll that found nothing.
    void serve(const std::function<std::uint32_t(ProcessId)>& received_from);

private:
    Listener listener_;
    std::uint64_t key_;
    unsigned polls_ = 0;
};

} // namespace cohort::ofi
