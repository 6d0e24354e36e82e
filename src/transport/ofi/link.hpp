/// The way over the network to one process.
///
/// A provider's completion does not say that the other process has a message, and a process that exits takes with it
/// what its provider or its kernel has not handed over yet. So every frame tells how much its sender has received, and
/// a process may exit only when all that it sent has been confirmed in this way, or the other one has exited.
///
/// Neither an error nor a refused probe proves an exit. That takes a farewell too, which a process sends as it
/// finalizes.
#pragma once

#include "base/list.hpp"
#include "base/pool.hpp"
#include "transport/ofi/audit.hpp"
#include "transport/ofi/port.hpp"

namespace cohort::ofi {

/// What has come from one process. It can be there before the link to that process is.
struct Arrivals {
    Sequencer sequencer;
    std::uint32_t count = 0;     ///< Of its packets and bodies.
    std::uint32_t confirmed = 0; ///< How many of ours it has had.
    bool any = false;
    bool any_lately = false;
    std::optional<std::uint32_t> inquiry;  ///< It wants a receipt once `count` has come this far.
    std::optional<std::uint32_t> farewell; ///< It had sent so many when it last finalized.
    bool awaits_farewell_receipt = false;
    bool has_received_farewell = false; ///< Our latest.
    Link* link = nullptr;

    bool has_said_farewell() const { return farewell == count; }
    bool inquiry_is_met() const { return inquiry && !is_after(*inquiry, count); }
};

/// The body of a long message. It goes from buffer to buffer in tagged messages of the largest size, one at a time.
struct Body : Operation, Hook<>, Pooled {
    Body(Transfer& whole, std::uint64_t first_tag, bool arriving)
        : Operation(Kind::body), transfer(&whole), tag(first_tag), inbound(arriving) {}

    Transfer* transfer; ///< Null once it has been finished without waiting for the provider.
    std::uint64_t tag;
    const bool inbound;
    Count done = 0;
    bool with_provider = false;
};

/// What this process is working towards.
enum class Phase : std::uint8_t { running, flushing, finalizing };

class Link final : public cohort::Link {
public:
    /// An error is often just the first sign that the other process is ending, which is for its launcher to report.
    static constexpr Nanoseconds grace = 2 * second;

    /// `failure` opens the message with which a failure ends the job.
    Link(Port& port, ProcessId self, std::uint64_t key, const Contact& other, Arrivals& arrivals, std::string failure);

    bool try_send(const Header& header, const Buffer& payload, Count offset) override;
    Ticket expect(Transfer& transfer, bool from_contiguous) override;
    void push(Transfer& transfer, Ticket ticket) override;
    bool pushes_early(Count bytes) const override { return port_.is_tcp() && bytes <= piece_limit_; }
    Ticket early_ticket() override { return port_.reserve_tags(1); }
    void expect_early(Transfer& transfer, Ticket ticket) override { start_body(transfer, ticket, /*arriving=*/true); }
    bool peer_has_finalized() const override { return has_exited_; }

    /// Takes in the outcome of a departure or of a piece of a body.
    void complete(const Outcome& outcome);

    /// Sends what the provider had no room for, and what is due. From flushing on, that includes a receipt for anything
    /// new, and an inquiry after anything unconfirmed.
    void catch_up(Phase phase);
    /// Checks on the other process. Throws if it cannot be reached.
    void watch(Nanoseconds time, Phase phase);

    /// Whether nothing would be lost, and nobody kept waiting, if this process left MPI now.
    bool is_settled(Phase phase) const;
    /// How many packets and bodies have been handed over. Wraps.
    std::uint32_t sent() const { return sent_; }
    bool has_confirmed(std::uint32_t count) const { return !is_after(count, arrivals_.confirmed); }
    bool has_had_farewell() const { return arrivals_.has_said_farewell(); }
    bool has_transfers() const { return !bodies_.empty(); }

    [[noreturn]] void fail_because(std::string_view reason) const;

    /// Set when some link has work for `catch_up`.
    static inline bool any_lags = false;
    /// Set when some link has given the provider work.
    static inline bool any_has_sent = false;

private:
    bool send_frame(Purpose purpose, const Header& header, const Buffer& payload, Count offset);
    bool has_room_for(std::size_t bytes) const;
    void count_send(std::size_t bytes);
    bool accepted(long result);
    void start_body(Transfer& transfer, Ticket ticket, bool arriving);
    std::span<std::byte> next_piece(const Body& body) const;
    long post(Body& body);
    void complete_piece(Body& body, std::size_t bytes);
    bool tell(Purpose purpose);
    bool has_unfinished_business() const;
    bool owes_farewell() const;
    void probe(Nanoseconds time, Phase phase);
    long failure() const { return error_ != 0 || refusal_ == -FI_EAGAIN ? error_ : refusal_; }
    void audit(Nanoseconds time);
    void let_go_of_outbound_bodies();

    Port& port_;
    Arrivals& arrivals_;
    const ProcessId self_;
    const std::uint64_t key_;
    const fi_addr_t address_;
    const Count piece_limit_;
    const std::string failure_;

    std::uint32_t next_stamp_ = 0;
    std::uint32_t sent_ = 0;
    std::uint32_t reported_ = 0;       ///< The last count of arrivals that the other process was told.
    std::uint32_t inquired_about_ = 0; ///< What `sent_` was at the last inquiry.
    int sends_in_flight_ = 0;          ///< Those that will have an outcome.
    bool last_must_travel_alone_ = false;
    bool packet_is_waiting_ = false;
    std::uint32_t traffic_at_farewell_ = 0; ///< The sum of what had been sent and received.
    Nanoseconds farewell_deadline_ = 0;
    List<Body> bodies_;
    List<Body> abandoned_; ///< Sent to a process that has exited. The provider may never say that it is done with them.

    std::optional<Lookout> lookout_;
    std::optional<Audit> audit_;
    long refusal_ = 0; ///< Why the provider turned the last attempt down, if it did.
    int error_ = 0;    ///< Why something that it had accepted was lost.
    bool was_refused_lately_ = false;
    bool piece_has_left_lately_ = false;
    Nanoseconds doomed_since_ = 0;
    Nanoseconds refused_since_ = 0; ///< Or 0 unless the latest probe was refused.
    bool has_exited_ = false;
};

} // namespace cohort::ofi
