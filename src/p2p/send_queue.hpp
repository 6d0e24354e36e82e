/// The packets on their way to one peer. Those that cannot leave yet, because there is no connection or no room in it,
/// wait here in order. So sending never blocks.
///
/// While any waits, the queue is a progress source and an operation, and the fast path to that peer is closed. A
/// receiver that frees ring space wakes no sender, so the queue has to be polled.
#pragma once

#include "base/never_destroyed.hpp"
#include "engine/engine.hpp"
#include "p2p/packet.hpp"
#include "registry/tunables.hpp"

#include <span>
#include <unordered_map>

namespace cohort {

class SendQueue final : private PendingWork, private Operation {
public:
    explicit SendQueue(Peer& to) : Operation(nullptr), peer(to) {}
    ~SendQueue() {
        if (PendingWork::is_linked()) // It stays scheduled until the next progress.
            PendingWork::unlink();
    }

    bool is_empty() const { return packets_.empty(); }

    /// Sends the first `bytes` of `payload`, in as many packets as that takes, each with `header`. If some have to
    /// wait, `counter` counts them.
    void send(const Header& header, const Buffer& payload, Count bytes, Completion& counter);

    /// The same for a program that will call again to complete the send. Far into a burst of short messages over the
    /// network, it waits to be bundled with those that follow: until the next progress, or a send of another kind.
    void send_or_hold_back(const Header& header, const Buffer& payload, Count bytes, Completion& counter);

    /// Sends a packet whose payload is a small value, or nothing. The value is copied if the packet has to wait.
    void send_value(const Header& header, const void* value, std::size_t size);
    /// The same for a value of any size, if it can leave at once.
    bool try_send_value(const Header& header, const void* value, std::size_t size);
    /// Sends bytes of any length that nobody waits for, and copies them if they have to wait.
    void send_copy(const Header& header, std::span<const std::byte> bytes);

    /// Like `send_value`, for a control packet: one that refers to a message, or is for flow control.
    void send_control(PacketKind kind, Sequence sequence = 0, const void* value = nullptr, std::size_t size = 0);

    /// The number that the next `synchronous` or `request_to_send` packet will have.
    Sequence next_sequence() const { return last_sequence_ + 1; }
    /// Takes back such a packet, unless it has left.
    bool try_withdraw(Sequence sequence);
    /// Drops the waiting packets that concern only cancelled messages. No message may be unanswered.
    void drop_cancellations();

    /// The longest message that may be sent eagerly, or -1 while the peer has throttled this process.
    Count eager_limit() const { return is_throttled_ ? -1 : tunables.eager_limit; }
    void set_throttled(bool throttled);

    Peer& peer;

private:
    struct Packet;

    bool try_send(Header header, const Buffer& payload, Count& sent, Count bytes);
    bool is_empty_after_flush();
    bool gains_from_bundles() const;
    Packet& enqueue(const Header& header, Count bytes);
    void enqueue_rest(const Header& header, const Buffer& payload, Count sent, Count bytes, Completion& counter);
    void count_sequence(const Header& header);
    int try_send_oldest();
    void retire_oldest();
    void note_change();

    bool retry() override;
    bool has_work() const override { return !packets_.empty(); }
    Description describe() const override { return {.kind = Kind::queued_packets, .peer = peer.id}; }
    void fail(const Error& error) override;
    bool wake_peer_if_away(Nanoseconds time) override { return peer.wake_if_away(PeerDemand::match, time); }

    List<Packet> packets_;
    std::unordered_map<Sequence, Packet*> numbered_; ///< Those of them that have a sequence number.
    Sequence last_sequence_ = 0;
    bool is_throttled_ = false;

    int held_back_ = 0; ///< How many packets have been held back for a bundle since the last attempt to send.
    Count burst_length_ = 0;
    Nanoseconds last_send_of_burst_ = 0;
};

} // namespace cohort
