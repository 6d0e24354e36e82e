/// Counts every message, raises its events and shows it to observers, for as long as a tool asks.
///
/// The fast paths have no test for that. Tracing closes them through the tests that they make anyway, so that each
/// message takes the general path, where the hooks are.
#pragma once

#include "p2p/packet.hpp"
#include "registry/counters.hpp"

#include <span>

namespace cohort {

/// Keeps `is_tracing` set for as long as any of these needs it. The engine need not have started.
class TracingDemand {
public:
    TracingDemand() = default;
    TracingDemand(TracingDemand&& other) noexcept : is_made_(std::exchange(other.is_made_, false)) {}
    ~TracingDemand() { set(false); }

    void set(bool needs_tracing);

private:
    static inline int demands_ = 0;
    bool is_made_ = false;
};

/// A message and the receive that it has matched.
struct Match {
    Count bytes; ///< Of the whole message.
    const Buffer& into;
    const Completion& completion; ///< The receive's.
    bool was_unexpected;
};

/// Sees every message of this process, in the middle of its operation, and must neither wait nor throw. It may send
/// notes to the observer of its kind in a peer: one that is sent in `before_send` arrives just before that message.
class MessageObserver {
public:
    enum class Kind : std::uint8_t { profile, check };

    /// There is one of each kind at most, and it stays until the process exits.
    explicit MessageObserver(Kind kind);
    MessageObserver(const MessageObserver&) = delete;
    MessageObserver& operator=(const MessageObserver&) = delete;

    /// Returns the mode to send it in.
    virtual SendMode before_send(const Envelope& envelope, const Buffer& message, SendMode mode) = 0;
    /// The note came from a peer, and may hold anything.
    virtual void note_has_arrived(const Header& header, std::span<const std::byte> note) = 0;
    /// `header` is the message's own, and is passed again when it matches.
    virtual void message_is_unexpected(const Header& header) = 0;
    virtual void message_has_matched(const Header& header, const Match& match) = 0;

protected:
    ~MessageObserver() = default;

    /// The note's header will have `about` as its context. A note has at most `least_packet_limit` bytes.
    void send_note(ProcessId peer, MatchingId about, std::span<const std::byte> note) const;

private:
    Kind kind_;
    TracingDemand tracing_;
};

/// Brings the counters up to date that only mirror other state.
void sample_counters();

void handle_note(const Header& header, const std::byte* payload);

// Call these only while `is_tracing`. `bytes` is the length of the whole message.
SendMode trace_before_send(const Envelope& envelope, const Buffer& message, SendMode mode);
void trace_send(const Envelope& envelope, PacketKind kind, Count bytes);
void trace_unexpected(const Header& header, Count bytes);
void trace_match(const Header& header, const Match& match);

} // namespace cohort
