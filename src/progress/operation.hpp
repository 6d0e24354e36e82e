/// Communication that has been started: a send, a receive, a probe, or a transport's transfer of a long message.
///
/// An operation ends exactly once, through `complete` or `fail`, and may destroy itself then. Until that moment it and
/// the memory that it refers to must stay where they are. Failure handling, cancellation on unwinding and hang reports
/// all work through this interface, and need not know the kinds of operation.
#pragma once

#include "base/types.hpp"
#include "progress/activity.hpp"
#include "progress/alarm.hpp"
#include "progress/completion.hpp"

#include <optional>

namespace cohort {

class Operation : public Hook<Operation> {
public:
    enum class Kind : std::uint8_t {
        receive,        ///< Is posted, and waits for a matching message.
        probe,          ///< Likewise, for a blocking probe.
        send,           ///< Waits for the peer to match it.
        queued_packets, ///< Waits for a connection to the peer, or for room there.
        transfer,       ///< Has matched, and its data is on the way.
    };

    struct Description {
        Kind kind;
        std::optional<ProcessId> peer; ///< Nothing for a wildcard source.

        // For a receive, a probe or a send.
        std::uint64_t context = 0; ///< The receiver's matching context.
        std::int64_t tag = 0;
        Count bytes = 0;
        bool is_being_cancelled = false;
        std::optional<std::uint64_t> own_context = std::nullopt; ///< The matching context here that it belongs to.
        bool outlasts_failures = false; ///< Of a wildcard receive: it stays posted when a possible sender fails.
    };

    Operation(const Operation&) = delete;
    Operation& operator=(const Operation&) = delete;

    virtual Description describe() const = 0;

    virtual void complete() {
        stop_tracking();
        if (completion)
            completion->finish();
    }

    /// Ends it with an error. A transfer that a transport holds is failed by that transport (Connection::close).
    virtual void fail(const Error& error) {
        if (completion)
            completion->record(error);
        complete();
    }

    /// Whether the failure of `process` is to fail it now. That of a transfer is left to a transport that holds it.
    virtual bool fails_with(ProcessId process) const { return describe().peer == process; }

    /// Ends it with an error although its peer may be alive, as soon as that leaves the protocol in order.
    virtual void interrupt(const Error& /*error*/) {}

    /// Asks it to end without its effect. It still completes: at once, later, or as usual if it is too late.
    virtual void cancel() {}

    /// Whether it, or what follows it, may need this process to act on an event with no peer asking for that.
    virtual bool needs_progress() const { return true; }
    /// Returns whether it waits for a peer that could be woken (progress/absent_peers.hpp). Ends no operation.
    virtual bool wake_peer_if_away(Nanoseconds /*time*/) { return false; }

    /// Oldest first. Most posted receives are only in their matching contexts: p2p/operations.hpp has them all.
    static const List<Operation, Operation>& tracked() { return tracked_; }

    Completion* const completion; ///< Counts this operation. Null if nobody waits for it directly.

protected:
    explicit constexpr Operation(Completion* counter) : completion(counter) {}
    ~Operation() { assert(!Hook<Operation>::is_linked()); }

    void track() {
        if (!Hook<Operation>::is_linked()) {
            tracked_.push_back(*this);
            own_activity->operations.add(1);
        }
        own_activity->polls_when_served.set(0);
        Alarm::note_operation();
        notify_threads(); // One that sleeps with no time limit is now expected to look after it.
    }
    void stop_tracking() {
        if (!Hook<Operation>::is_linked())
            return;
        Hook<Operation>::unlink();
        own_activity->operations.add(-1);
    }

private:
    static List<Operation, Operation> tracked_;
};

inline constinit List<Operation, Operation> Operation::tracked_;

} // namespace cohort
