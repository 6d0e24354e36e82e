/// A connection through libfabric. A packet is one frame, and a put is tagged messages into the program's buffer.
///
/// A provider's completion does not say that the peer has a message, and a process that exits takes with it what its
/// provider or its kernel has not sent yet. So every frame acknowledges what its sender has received, and a process may
/// exit only when all that it sent has been acknowledged, or the peer has exited.
#pragma once

#include "base/list.hpp"
#include "base/pool.hpp"
#include "transport/ofi/endpoint.hpp"
#include "transport/ofi/failure_detector.hpp"
#include "transport/ofi/rails.hpp"
#include "transport/ofi/rdma_queue.hpp"
#include "transport/transport.hpp"

namespace cohort::ofi {

/// What has come from one peer, perhaps before there is a connection to it. Counts are of packets and transfers.
struct InboundState {
    ReorderBuffer reorder_buffer;
    std::uint32_t count = 0;
    std::uint32_t confirmed = 0;                    ///< How many of this process's the peer has acknowledged.
    bool has_ever_heard = false;                    ///< Whether any frame has come.
    bool has_heard_lately = false;                  ///< The same since the last check for a failure.
    std::optional<std::uint32_t> ack_wanted_at;     ///< The peer wants an ack once `count` has reached this.
    std::optional<std::uint32_t> count_at_shutdown; ///< How many it had sent when it last finalized.
    bool wants_shutdown_ack = false;
    bool has_acked_shutdown = false; ///< This process's latest shutdown frame.
    RailNews rails;
    Connection* connection = nullptr;

    bool has_shut_down() const { return count_at_shutdown == count; }
    bool ack_is_due() const { return ack_wanted_at && !is_after(*ack_wanted_at, count); }
};

/// What one rail carries of a put, at one end. It moves in segments of the largest message size, one at a time, each
/// with the next tag.
struct Stripe : WorkRequest, Hook<>, Pooled {
    Stripe(Transfer& whole, std::span<std::byte> part, std::size_t over, std::uint64_t first_tag, bool inbound)
        : WorkRequest(Kind::tagged), transfer(&whole), rest(part), bytes(std::ssize(part)), rail(over), tag(first_tag),
          is_inbound(inbound) {}

    Transfer* transfer; ///< Null once it has been ended without waiting for the provider.
    std::span<std::byte> rest;
    const Count bytes;
    const std::size_t rail;
    std::uint64_t tag;
    const bool is_inbound;
    Nanoseconds timed_from = 0; ///< Set at the receiver, if the put has other stripes.
    bool is_registered = false;
    bool is_posted = false;
    bool is_lost = false;        ///< The provider has ended it with an error.
    std::vector<std::byte> copy; ///< Of the segment to send, if the provider cannot register it where it is.
};

/// What this process is working towards.
enum class Phase : std::uint8_t { running, flushing, finalizing };

/// What the connections of a transport share with it.
struct TransportState {
    ProcessDirectory& directory;
    const GlobalId self;
    std::uint64_t next_tag = 0;     ///< Nobody outside the job can guess it.
    bool has_deferred_work = false; ///< Set when some connection needs `send_deferred`.
    bool has_posted = false;        ///< Set when some connection has given the provider work.
};

class Connection final : public cohort::Connection {
public:
    struct Destination {
        ProcessId process;
        bool is_watched; ///< By the launcher.
        std::uint64_t key;
        std::vector<Rails::Ends> rails;
        std::size_t endpoint_index; ///< Among the peer's, of the one at which the first rail ends.
        std::string failure_prefix; ///< Opens the message of a failure, and names both ends.
    };

    Connection(TransportState& shared, InboundState& inbound, const Destination& peer);

    /// A random value for TransportState::next_tag.
    static std::uint64_t first_tag(const Endpoint& endpoint);

    bool try_send(const Header& header, const Buffer& payload, Count offset) override;
    RemoteKey register_target(Transfer& target, bool source_is_contiguous) override;
    void put(Transfer& source, RemoteKey key) override;
    bool allows_speculative_put(Count bytes) const override { return endpoint_.is_tcp() && bytes <= segment_limit_; }
    RemoteKey new_speculative_key() override { return new_key(1, first_rail_alone); }
    void register_speculative_target(Transfer& target, RemoteKey key) override {
        start_transfer(target, key, /*inbound=*/true);
    }
    RdmaPath* rdma_path() override {
        return endpoint_.offer().has_rdma() && !awaits_handshake() && !is_over() ? &rdma_ : nullptr;
    }
    bool peer_has_finalized() const override { return detector_.peer_has_exited(); }
    void close(const Error& error) override;

    /// Handles the completion of a frame's send, or of a segment of a stripe.
    void handle(const CompletionEntry& entry);

    /// Posts what the provider had no room for, and sends the control frames that are due. From flushing on, those
    /// include an ack for anything new, and a request for an ack of anything unacknowledged.
    void send_deferred(Phase phase);

    /// Runs the failure detector. Call this regularly, after a poll that found nothing.
    void check_peer(Nanoseconds time, Phase phase);
    void report_failure(std::string_view reason);

    /// Whether nothing would be lost, and the peer not kept waiting, if this process left MPI now.
    bool is_flushed(Phase phase) const;

    /// How many packets and transfers have been given to the provider, modulo 2^32.
    std::uint32_t sent() const { return sent_; }
    bool has_sends_in_flight() const { return sends_in_flight_ > 0 && !is_over(); }
    bool has_confirmed(std::uint32_t count) const { return !is_after(count, inbound_.confirmed); }
    bool peer_has_shut_down() const { return inbound_.has_shut_down(); }
    /// Whether an error of the provider's may be due to the peer's end, and be no news.
    bool explains_errors() const { return peer_has_shut_down() || (!detector_.is_watched() && detector_.is_refused()); }

    /// Takes the peer out of the provider's address vector, unless the provider still refers to this connection.
    bool try_remove();

private:
    bool send_frame(FrameKind kind, const Header& header, const Buffer& payload, Count offset);
    bool send_control(FrameKind kind);
    bool awaits_handshake() const { return !inbound_.has_ever_heard && endpoint_.needs_handshake(); }
    void offer_handshake();
    void request_ack();
    bool has_room_for(std::size_t bytes) const;
    void count_send(std::size_t bytes);
    bool accepted(long result);

    // These are in connection_transfers.cpp.
    using Stripes = std::array<std::unique_ptr<Stripe>, most_rails>;
    RemoteKey new_key(Count segments, const Shares& shares);
    Stripes cut_into_stripes(Transfer& transfer, RemoteKey key, bool inbound);
    void start_transfer(Transfer& transfer, RemoteKey key, bool inbound);
    void start(Stripes stripes);
    std::span<std::byte> next_segment(const Stripe& stripe) const;
    long register_segment(Stripe& stripe);
    long post(Stripe& stripe);
    void post_or_defer(Stripe& stripe);
    void complete_segment(Stripe& stripe, std::size_t bytes);
    Transfer* retire(Stripe& stripe);
    Transfer* abandon(Stripe& stripe);
    void fail_stripe(Stripe& stripe);
    void take_back_stripes(Nanoseconds time);

    bool is_over() const { return has_failed_ || detector_.peer_has_exited(); }
    bool is_transferring() const { return !stripes_.empty() || rdma_.is_busy(); }
    bool needs_peer() const { return packet_is_waiting_ || is_transferring() || inbound_.confirmed != sent_; }
    bool owes_shutdown() const { return sent_ + inbound_.count != traffic_at_shutdown_; }
    FailureDetector::Evidence take_evidence(Phase phase);

    TransportState& shared_;
    Endpoint& endpoint_;
    InboundState& inbound_;
    const ProcessId process_;
    const std::uint64_t key_;
    const std::string failure_prefix_;
    Rails rails_;
    const fi_addr_t fabric_address_; ///< That of the first rail.
    const Count segment_limit_;

    std::uint32_t next_stamp_ = 0;
    std::uint32_t sent_ = 0;
    std::uint32_t acknowledged_ = 0;     ///< The last count of arrivals that the peer was told.
    std::uint32_t ack_requested_at_ = 0; ///< What `sent_` was at the last request for an ack.
    int sends_in_flight_ = 0;            ///< Those that will have a completion.
    bool last_must_be_alone_ = false;
    bool packet_is_waiting_ = false;
    std::uint32_t traffic_at_shutdown_ = 0; ///< The sum of what had been sent and received.
    Nanoseconds shutdown_deadline_ = 0;
    Nanoseconds next_handshake_ = 0;
    int handshakes_ = 0;
    List<Stripe> stripes_;
    List<Stripe> abandoned_; ///< Kept for good, since the provider may never say that it is done with them.

    /// From `close` on, while the provider has stripes.
    struct Closing {
        Error error;
        Nanoseconds deadline;
        std::optional<TcpConnection> probe; ///< Tells a lost host from a dead process.
    };
    std::optional<Closing> closing_;

    RdmaQueue rdma_;

    FailureDetector detector_;
    long refusal_ = 0; ///< Why the provider turned the last attempt down, if it did.
    int error_ = 0;    ///< Why something that it had accepted was lost.
    bool was_refused_lately_ = false;
    bool segment_has_left_lately_ = false;
    bool has_failed_ = false;
};

} // namespace cohort::ofi
