/// The receiver's side of the protocols in p2p/packet.hpp.
///
/// A message that is too long for its buffer fills the buffer, writes nothing past it, and leaves an error in the
/// completion. A `status` may be null.
#pragma once

#include "base/pool.hpp"
#include "engine/fast_path.hpp"
#include "p2p/context.hpp"
#include "p2p/loan.hpp"
#include "p2p/status.hpp"
#include "p2p/unexpected.hpp"

namespace cohort {

class Channel;

/// Null unless the tag is interrupted, the sender has failed, or for a wildcard a possible sender has.
const Error* reason_not_to_wait(const MatchingContext& matching, const Pattern& pattern);

/// Whether a receive is a tracked operation while it is posted, so that the progress thread looks after it early.
enum class Tracking : std::uint8_t {
    if_long, ///< Its sender may have to wait for an answer.
    always,  ///< The library goes on to do something when it ends.
};

/// One receive, which may be started again once it has ended. Its completion counts it until the buffer and the status
/// are filled.
class Receive : public PostedReceive, public Transfer {
public:
    Receive(MatchingContext* matching, const Pattern& wanted, const Buffer& into, Completion& counter,
            MPI_Status* result)
        : PostedReceive(wanted), Transfer(into, &counter), status(result), type_(into.type), matching_(matching) {}

    /// Every PostedReceive in a Context is a Receive.
    static Receive& from(PostedReceive& posted) { return static_cast<Receive&>(posted); }

    /// Takes the oldest unexpected message that matches, or else posts itself. Never blocks.
    void start() {
        if (UnexpectedMessage* message = matching_->find_unexpected(pattern))
            start(take_unexpected(*matching_, *message));
        else
            post();
    }
    /// Takes a message that has been matched already.
    void start(const OwnedMessage& message);
    /// No unexpected message may match it.
    void post(Tracking tracking = Tracking::if_long) {
        completion->expect();
        long_.reset();
        matching_->post(*this);
        own_activity->posted_receives.add(1);
        if (tracking == Tracking::always || buffer.bytes() > tunables.eager_limit)
            track_posted();
        if (disruptions != 0) [[unlikely]]
            fail_unless_it_may_wait();
    }

    /// Whether it has matched a message whose data is yet to come, so that its sender waits for it.
    bool is_in_transfer() const { return long_ != nullptr; }

    Description describe() const override;
    void fail(const Error& error) override;
    bool fails_with(ProcessId process) const override;
    void interrupt(const Error& error) override;
    /// Null unless it is a wildcard that stays posted, although a possible sender has failed.
    const Error* pending_failure() const;
    /// Does nothing once it has matched.
    void cancel() override;
    bool needs_progress() const override;
    bool wake_peer_if_away(Nanoseconds time) override;

    // Each of these is called when it has matched such a packet.
    void take_eager(const Header& header, const std::byte* payload, Sequence sequence);
    void take_request_to_send(const Header& header, const RequestToSend& request, Sequence sequence, bool was_posted);
    void take_speculative(const Header& header, const std::byte* payload, SpeculativeTail& tail);

    /// Answers the request to send, or else gets a chunk of the message and has this called again.
    void answer(Connection& connection);
    /// Whether `answer` would have to wait for the sender to stage more of the message.
    bool awaits_staging(const Connection& connection) const;
    void take_data(const std::byte* payload, Count length);
    /// The sender has written all but `left` bytes.
    void take_written(Count left);

    Channel& sender() const { return long_->sender; }

    MPI_Status* const status;

private:
    /// Null unless it may borrow its message.
    virtual Loan* loan() const { return nullptr; }

    /// As Operation::Description has it.
    virtual bool outlasts_failures() const { return false; }
    void fail_unless_it_may_wait();

    bool is_staged_on(const Connection& connection) const;
    bool borrows() const { return loan() && bytes == buffer.bytes(); }
    Count needed_from_staging() const { return borrows() ? bytes : std::min(bytes, long_->arrived + 1); }
    void read_staged(const ipc::ShareableHeap& heap);
    void begin_transfer(const Header& header, Count message_bytes);
    void track_posted();
    void answer_now_or_later();
    void send_finish();
    void send_clear(RemoteKey key, std::uintptr_t address);
    void withdraw();
    bool is_deferred() const { return List<Receive, PostedKey>::contains(*this); }

    const Ref<const Datatype> type_;
    MatchingContext* const matching_; ///< Null if it is only for a message that has been matched already.

    /// Out of line, since a program may post thousands of receives for short messages, which should share cache lines.
    struct LongMessage : Pooled {
        explicit LongMessage(Channel& from) : sender(from) {}

        Channel& sender;
        // For a rendezvous.
        Sequence sequence = 0;
        RequestToSend request{};
        Count arrived = 0; ///< In `data` packets, or from a staged copy.
        Count read = 0;    ///< By single copy.
        bool was_posted = false;
        bool awaits_tail = false; ///< Of a speculative message. That ends the receive.
        enum class Write : std::uint8_t { not_asked_for, awaited, over } write = Write::not_asked_for;
    };
    std::unique_ptr<LongMessage> long_; ///< Null until it has matched one.
};

/// One whose wildcard stays posted when a possible sender fails. The program can acknowledge that, and wait again.
struct LastingReceive final : Receive {
    using Receive::Receive;
    bool outlasts_failures() const override { return true; }
};

/// Starts a receive that destroys itself when it ends. The result is valid only while `completion` counts it.
Receive* start_receive(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                       MPI_Status* status, Tracking tracking = Tracking::if_long);

/// The same, but a message that fills `buffer` exactly, whose type must be plain, may become `loan` in place of that.
void start_borrowing(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                     Loan& loan);

/// The same as `start_receive` for a message that has been matched already.
void start_receive(const OwnedMessage& message, const Buffer& buffer, Completion& completion, MPI_Status* status);

/// A message that a matched probe has taken out of its unexpected queue. Its sender may be waiting for the receive.
class ProbedMessage : public Hook<ProbedMessage> {
public:
    explicit ProbedMessage(OwnedMessage message) : message_(std::move(message)) { all_.push_back(*this); }
    ProbedMessage(const ProbedMessage&) = delete;
    ProbedMessage& operator=(const ProbedMessage&) = delete;
    ~ProbedMessage() { unlink(); }

    /// Call this once.
    void receive(const Buffer& buffer, Completion& completion, MPI_Status* status);
    /// Lets go of the senders of those that the context's Interruptions cover. Receiving one fails then.
    static void apply_interruptions(const MatchingContext& matching);

private:
    static List<ProbedMessage, ProbedMessage> all_;

    OwnedMessage message_;
    const Error* interruption_ = nullptr;
};

// The handlers of the packets that a receiver gets.
void handle_message(const Header& header, const std::byte* payload); ///< Eager, synchronous or a request to send.
void handle_speculative(const Header& header, const std::byte* payload);
void handle_data(const Header& header, const std::byte* payload); ///< `data` or `written`.
void handle_cancel(const Header& header);

// The fast paths.

/// Whether a packet is a whole message that matches, needs no answer, and fits `room` bytes.
[[gnu::always_inline]] inline bool is_eager_match(const Header& header, const Pattern& pattern, Count room) {
    return header.kind == PacketKind::eager && pattern.matches(header.source, header.tag) && header.bytes <= room;
}

/// Handles a packet if it is a short eager message for the oldest posted receive of its context.
[[gnu::always_inline]] inline bool try_complete_oldest_receive(const Header& header, const std::byte* payload) {
    const std::size_t bytes = header.bytes;
    const MatchingContext* matching = Context::find(MatchingId{header.context});
    PostedReceive* posted = matching ? matching->oldest_posted() : nullptr;
    if (!posted || bytes > FastPath::short_limit)
        return false;
    Receive& receive = Receive::from(*posted);
    if (!is_eager_match(header, receive.pattern, receive.buffer.plain_bytes()))
        return false;
    List<PostedReceive, PostedKey>::remove(receive);
    own_activity->posted_receives.add(-1);
    describe_message(receive.status, header.source, static_cast<int>(header.tag), static_cast<Count>(bytes));
    copy_bytes(static_cast<std::byte*>(receive.buffer.base), payload, bytes);
    receive.complete();
    return true;
}

/// How much `try_receive_fast` may do to succeed.
enum class Effort : std::uint8_t { no_calls, no_waiting, brief_spin };

/// Copies the next packet in the inbox straight to `buffer` if it is the message wanted, with no request and no queue.
/// Fails now and then on purpose, since a program whose every message is there already must still make progress.
[[gnu::always_inline]] inline bool try_receive_fast(const MatchingContext& matching, const Pattern& pattern,
                                                    void* buffer, Count room, MPI_Status* status, Effort effort) {
    auto& ring = FastPath::ring();
    if (!matching.may_be_bypassed())
        return false;
    if (ring.is_at_checkpoint() && (effort == Effort::no_calls || !FastPath::only_inbox_needs_progress())) [[unlikely]]
        return false;
    const Header* header = ring.peek();
    if (!header && !(effort == Effort::brief_spin && (header = FastPath::spin_for_packet())))
        return false;
    const std::size_t bytes = header->bytes;
    if (MatchingId{header->context} != matching.id || !is_eager_match(*header, pattern, room) ||
        (effort == Effort::no_calls && bytes > FastPath::short_limit))
        return false;
    describe_message(status, header->source, static_cast<int>(header->tag), static_cast<Count>(bytes));
    copy_bytes(static_cast<std::byte*>(buffer), ring.payload(bytes), bytes);
    ring.pop(bytes);
    return true;
}

[[gnu::always_inline]] inline bool try_receive_fast(const MatchingContext& matching, const Pattern& pattern,
                                                    const Buffer& buffer, MPI_Status* status, bool may_spin) {
    return try_receive_fast(matching, pattern, buffer.base, buffer.plain_bytes(), status,
                            may_spin ? Effort::brief_spin : Effort::no_waiting);
}

} // namespace cohort
