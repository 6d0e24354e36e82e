#include "p2p/send.hpp"

#include "base/pool.hpp"
#include "p2p/context.hpp"
#include "p2p/single_copy.hpp"
#include "p2p/staged_copy.hpp"
#include "p2p/status.hpp"
#include "p2p/tracing.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

#include <array>
#include <set>

namespace cohort {

/// A shorter message is over before a progress thread has woken.
constexpr Count least_bytes_for_overlap = 128 * kibibyte;

/// A synchronous or rendezvous send, from its first packet until the receiver has all that it needs.
class UnansweredSend final : public Transfer, public Hook<UnansweredSend>, public Pooled {
public:
    UnansweredSend(Channel& channel, const Envelope& envelope, const Buffer& message, Completion& counter)
        : Transfer(message, &counter), channel_(channel), envelope_(envelope), type_(message.type),
          sequence_(channel.queue.next_sequence()) {}

    /// Sends the first packet. If that throws, this send can just be destroyed.
    Sequence start(bool is_eager);
    void handle(const ClearToSend& clear);
    /// Writes a chunk into the receiver's memory, and tells it if that was the last for now.
    void write_chunk();
    /// The receiver has matched it and needs nothing more, or has dropped it.
    void end(bool is_cancelled);

    Description describe() const override;
    void complete() override;
    void fail(const Error& error) override;
    void cancel() override;
    void interrupt(const Error& error) override;
    bool needs_progress() const override { return is_answered_ || completion->has_callback(); }
    bool wake_peer_if_away(Nanoseconds time) override;

    MPI_Status* status = nullptr; ///< Learns whether a cancellation has succeeded.

private:
    bool send_request();
    void forget();
    bool is_writing() const { return Hook<UnansweredSend>::is_linked(); }

    Channel& channel_;
    const Envelope envelope_;
    const std::uint64_t own_context_ = static_cast<std::uint64_t>(envelope_.own->id); ///< It may outlive that context.
    const Ref<const Datatype> type_;
    const Sequence sequence_;
    bool is_being_cancelled_ = false;
    bool keeps_its_place_ = false; ///< In the queue, or the receiver would take a later message for this one.
    bool is_answered_ = false;     ///< For good. After an answer that asks for a write, another may come.

    StagedCopy staged_;
    std::uintptr_t target_address_ = 0; ///< Not 0 once the receiver has asked for a write.
    Count written_ = 0;
};

namespace {

/// The sends whose `cancel` packet is unanswered. A peer that has finalized answers nothing and matches nothing, so its
/// sends count as cancelled. No event says when it finalizes.
class Cancellations final : public PendingWork {
public:
    void add(ProcessId destination, Sequence sequence) {
        sends_.emplace(destination, sequence);
        schedule();
    }
    void remove(ProcessId destination, Sequence sequence) { sends_.erase({destination, sequence}); }

private:
    bool retry() override;
    bool has_work() const override { return !sends_.empty(); }

    std::set<std::pair<ProcessId, Sequence>> sends_;
};

Cancellations& cancellations() {
    static NeverDestroyed<Cancellations> instance;
    return instance.value;
}

/// The sends that write their message into a receiver that is away.
class Writes final : public PendingWork {
public:
    void add(UnansweredSend& send) {
        sends_.push_back(send);
        schedule();
    }

private:
    bool retry() override {
        if (sends_.empty())
            return false;
        sends_.front().write_chunk();
        return true;
    }
    bool has_work() const override { return !sends_.empty(); }
    bool is_urgent() const override { return false; }

    List<UnansweredSend, UnansweredSend> sends_;
};

constinit NeverDestroyed<Writes> writes;

/// For a send that the receiver will never see or never answer.
void cancel_locally(Channel& channel, UnansweredSend& send) {
    send.end(/*is_cancelled=*/true);
    if (channel.unanswered.empty()) // The receiver may never make room for those packets.
        channel.queue.drop_cancellations();
}

bool Cancellations::retry() {
    bool advanced = false;
    for (auto next = sends_.begin(); next != sends_.end();) {
        const auto [destination, sequence] = *next;
        Channel& channel = Channel::to(destination);
        if (channel.peer().state() == Peer::State::finalized) {
            ++next;
            cancel_locally(channel, *channel.unanswered.at(sequence));
            advanced = true;
        } else {
            next = sends_.upper_bound({destination, UINT64_MAX});
        }
    }
    return advanced;
}

/// The sender's end of the put that follows a `speculative` packet.
class SpeculativePut final : public Transfer, public Pooled {
public:
    SpeculativePut(Channel& channel, const Buffer& message, Completion& counter)
        : Transfer(bytes_at(message.data() + SpeculativeHead::length, message.bytes() - SpeculativeHead::length),
                   &counter),
          channel_(channel) {
        bytes = buffer.bytes();
    }

    void start(Connection& connection, RemoteKey key) {
        channel_.has_speculative_put = true;
        completion->expect();
        track();
        connection.put(*this, key);
    }

private:
    Description describe() const override { return {.kind = Kind::transfer, .peer = channel_.peer().id}; }

    void complete() override {
        channel_.has_speculative_put = false;
        Operation::complete();
        delete this;
    }

    Channel& channel_;
};

/// A speculative send that finds no receive costs the receiver memory and a copy, so several rendezvous in a row must
/// first have found theirs posted. Allowing one speculative put at a time forces a poll between two, so no more than
/// the network holds is sent before `mispredicted` comes back.
bool should_speculate(const Channel& channel, const Buffer& message) {
    const Connection* connection = channel.peer().if_connected();
    return channel.posted_in_time_streak >= tunables.speculation_streak && channel.unanswered.empty() &&
           !channel.has_speculative_put && channel.queue.eager_limit() >= 0 && message.is_contiguous() && connection &&
           connection->allows_speculative_put(message.bytes());
}

[[gnu::noinline]] bool try_send_speculatively(Channel& channel, const Envelope& envelope, const Buffer& message,
                                              Completion& completion) {
    Connection& connection = *channel.peer().if_connected();
    if (const Count bytes = message.bytes(); bytes <= connection.packet_limit) {
        channel.queue.send(header_for(envelope, PacketKind::eager, bytes), message, bytes, completion);
        if (is_tracing) [[unlikely]]
            trace_send(envelope, PacketKind::eager, bytes);
        return true;
    }
    struct {
        SpeculativeHead head;
        std::array<std::byte, SpeculativeHead::length> start;
    } payload;
    payload.head = {message.bytes(), connection.new_speculative_key()};
    pack(message, 0, payload.start.data(), SpeculativeHead::length);
    auto put = std::make_unique<SpeculativePut>(channel, message, completion);
    if (!channel.queue.try_send_value(header_for(envelope, PacketKind::speculative, 0), &payload, sizeof payload))
        return false;
    ++counters.speculative_sends;
    if (is_tracing) [[unlikely]]
        trace_send(envelope, PacketKind::speculative, message.bytes());
    try {
        put.release()->start(connection, payload.head.key);
    } catch (const std::exception&) { // Half of the message has left.
        abort_job_over_exception();
    }
    return true;
}

/// A process that only sends must still notice a `throttle` packet.
void poll_now_and_then(ProcessId destination, Count bytes) {
    constexpr int sends_between_polls = 32;
    static int sends = 0;
    // The fast path never polls, and gives up about once in each lap of the ring, when its cached head says full. So a
    // short message that comes here counts for the many that did not.
    const bool stands_for_many = FastPath::connection_to(destination) && bytes <= Count{FastPath::medium_limit};
    sends += stands_for_many ? sends_between_polls / 4 : 1;
    if (sends >= sends_between_polls) {
        sends = 0;
        poll_events();
    }
}

} // namespace

Sequence UnansweredSend::start(bool is_eager) {
    bool overlaps = false;
    channel_.unanswered[sequence_] = this;
    try {
        if (is_eager)
            channel_.queue.send(header_for(envelope_, PacketKind::synchronous, 0), buffer, buffer.bytes(), *completion);
        else
            overlaps = send_request();
    } catch (const std::exception&) {
        channel_.unanswered.erase(sequence_);
        throw;
    }
    if (is_tracing) [[unlikely]]
        trace_send(envelope_, is_eager ? PacketKind::synchronous : PacketKind::request_to_send, buffer.bytes());
    completion->expect();
    track();
    if (overlaps)
        Alarm::set_for_overlap();
    return sequence_;
}

/// Returns whether the progress thread should help to move the data.
bool UnansweredSend::send_request() {
    RequestToSend request{.bytes = buffer.bytes(),
                          .address = buffer.is_contiguous() ? reinterpret_cast<std::uintptr_t>(buffer.data()) : 0,
                          .sender_helps = 0};
    staged_.prepare(channel_, buffer, request);
    const bool overlaps = request.heap_offset == RequestToSend::not_staged &&
                          buffer.bytes() >= least_bytes_for_overlap && Alarm::can_overlap();
    request.sender_helps = overlaps || own_activity->waiters.get() > 0;
    channel_.queue.send_value(header_for(envelope_, PacketKind::request_to_send, 0), &request, sizeof request);
    staged_.stream(channel_, buffer);
    ++counters.rendezvous_sends;
    return overlaps;
}

void UnansweredSend::handle(const ClearToSend& clear) {
    if (is_writing())
        return;
    bytes = std::min(clear.bytes, buffer.bytes());
    if (clear.address != 0) {
        target_address_ = clear.address;
        return writes.value.add(*this);
    }
    forget();
    const bool could_have_speculated = clear.was_posted && clear.key != no_key;
    channel_.posted_in_time_streak = could_have_speculated ? channel_.posted_in_time_streak + 1 : 0;
    if (clear.key != no_key)
        return channel_.peer().if_connected()->put(*this, clear.key);
    channel_.queue.send({.kind = PacketKind::data, .sender = engine().global_self, .context = sequence_}, buffer, bytes,
                        *completion);
    complete();
}

void UnansweredSend::write_chunk() {
    Connection* connection = channel_.peer().if_connected();
    const auto write = [&](Count offset, Count length) {
        return connection && buffer.is_contiguous() &&
               connection->try_write(target_address_ + offset, buffer.data() + offset, length);
    };
    if (copy_last_chunk(bytes, written_, write) && bytes > 0 && !connection->peer_is_waiting())
        return;
    Hook<UnansweredSend>::unlink();
    channel_.queue.send_control(PacketKind::written, sequence_, &bytes, sizeof bytes);
    if (bytes == 0)
        end(/*is_cancelled=*/false);
}

bool UnansweredSend::wake_peer_if_away(Nanoseconds time) {
    const PeerDemand demand = is_being_cancelled_ ? PeerDemand::answer : PeerDemand::match;
    return !is_writing() && channel_.peer().wake_if_away(demand, time);
}

void UnansweredSend::end(bool is_cancelled) {
    if (is_cancelled && status)
        set_cancelled(*status, true);
    forget();
    complete();
}

/// Takes it out of the tables of the sends that need an answer.
void UnansweredSend::forget() {
    if (std::exchange(is_answered_, true))
        return;
    channel_.unanswered.erase(sequence_);
    if (is_writing()) [[unlikely]]
        Hook<UnansweredSend>::unlink();
    if (is_being_cancelled_) [[unlikely]]
        cancellations().remove(envelope_.destination, sequence_);
}

Operation::Description UnansweredSend::describe() const {
    return {.kind = is_answered_ || target_address_ != 0 ? Kind::transfer : Kind::send,
            .peer = envelope_.destination,
            .context = static_cast<std::uint64_t>(envelope_.matching),
            .tag = envelope_.tag,
            .bytes = buffer.bytes(),
            .is_being_cancelled = is_being_cancelled_,
            .own_context = own_context_};
}

void UnansweredSend::complete() {
    assert(is_answered_);
    Operation::complete();
    delete this;
}

void UnansweredSend::fail(const Error& error) {
    forget();
    Operation::fail(error);
}

/// The receiver may be reading the message, so it has to answer.
void UnansweredSend::interrupt(const Error& error) {
    completion->record(error);
    keeps_its_place_ = !is_internal(envelope_.matching);
    cancel();
}

void UnansweredSend::cancel() {
    if (is_answered_ || target_address_ != 0 || is_being_cancelled_)
        return;
    if (!keeps_its_place_ && channel_.queue.try_withdraw(sequence_))
        return cancel_locally(channel_, *this);
    cancellations().add(envelope_.destination, sequence_);
    is_being_cancelled_ = true;
    channel_.queue.send_control(PacketKind::cancel, sequence_);
}

namespace {

template <bool traces>
[[gnu::always_inline]] inline Sequence start_by_protocol(Channel& channel, const Envelope& envelope,
                                                         const Buffer& message, Completion& completion, SendMode mode) {
    const Count bytes = message.bytes();
    const bool is_eager = bytes <= channel.queue.eager_limit();
    if (is_eager && mode != SendMode::synchronous) {
        const Header header = header_for(envelope, PacketKind::eager, bytes);
        if (mode == SendMode::nonblocking)
            channel.queue.send_or_hold_back(header, message, bytes, completion);
        else
            channel.queue.send(header, message, bytes, completion);
        if (traces)
            trace_send(envelope, PacketKind::eager, bytes);
        return 0;
    }
    if (channel.peer().has_failed()) [[unlikely]] {
        completion.record(channel.peer().error());
        return 0;
    }
    if (mode != SendMode::synchronous && should_speculate(channel, message) &&
        try_send_speculatively(channel, envelope, message, completion))
        return 0;

    auto send = std::make_unique<UnansweredSend>(channel, envelope, message, completion);
    const Sequence sequence = send->start(is_eager);
    static_cast<void>(send.release()); // NOLINT(bugprone-unused-return-value): it destroys itself when it ends.
    return sequence;
}

[[gnu::noinline]] Sequence start_traced(Channel& channel, const Envelope& envelope, const Buffer& message,
                                        Completion& completion, SendMode mode) {
    return start_by_protocol<true>(channel, envelope, message, completion, trace_before_send(envelope, message, mode));
}

} // namespace

Sequence start_send(const Envelope& envelope, const Buffer& message, Completion& completion, SendMode mode) {
    poll_now_and_then(envelope.destination, message.bytes());
    if (const Error* interruption = envelope.own->interruption_of(envelope.tag)) [[unlikely]] {
        completion.record(*interruption);
        return 0;
    }
    Channel& channel = Channel::to(envelope.destination);
    const Sequence sequence = __builtin_expect(is_tracing, false)
                                  ? start_traced(channel, envelope, message, completion, mode)
                                  : start_by_protocol<false>(channel, envelope, message, completion, mode);
    if (!channel.peer().if_connected()) [[unlikely]] // The program may now compute for long, with the peer unreachable.
        engine().processes.handle_failures();
    return sequence;
}

void cancel_send(ProcessId destination, Sequence sequence, MPI_Status& status) {
    const auto& unanswered = Channel::to(destination).unanswered;
    if (const auto found = unanswered.find(sequence); found != unanswered.end()) {
        found->second->status = &status;
        found->second->cancel();
    }
}

void handle_answer(const Header& header, const std::byte* payload) {
    const Channel& channel = Channel::to(header.sender);
    const auto found = channel.unanswered.find(header.context);
    if (found == channel.unanswered.end() || !channel.peer().if_connected())
        return;
    if (header.kind == PacketKind::clear_to_send)
        found->second->handle(read_payload<ClearToSend>(payload));
    else
        found->second->end(/*is_cancelled=*/header.kind == PacketKind::cancelled);
}

} // namespace cohort
