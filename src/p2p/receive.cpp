#include "p2p/receive.hpp"

#include "base/pool.hpp"
#include "datatype/signature.hpp"
#include "ipc/process_memory.hpp"
#include "p2p/channel.hpp"
#include "p2p/single_copy.hpp"
#include "p2p/speculative_tail.hpp"
#include "p2p/staged_copy.hpp"
#include "p2p/tracing.hpp"
#include "progress/idle_processor.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

#include <algorithm>

namespace cohort {
namespace {

struct PooledReceive : Receive, Pooled {
    using Receive::Receive;
    virtual ~PooledReceive() = default;

    void complete() override {
        Receive::complete();
        delete this;
    }
};

struct BorrowingReceive final : PooledReceive {
    BorrowingReceive(MatchingContext& matching, const Pattern& wanted, const Buffer& into, Completion& counter,
                     Loan& result)
        : PooledReceive(&matching, wanted, into, counter, nullptr), result_(result) {}

private:
    Loan* loan() const override { return &result_; }

    Loan& result_;
};

/// The receives that have matched a request to send and not answered it: until its sender's address has come, until it
/// is known whether the program will wait, or while they get the message themselves.
class DeferredAnswers final : public PendingWork {
public:
    void add(Receive& receive) {
        receives_.push_back(receive);
        schedule();
    }

private:
    /// Gets one chunk at most, so that a poll stays short.
    bool retry() override {
        const Count read_before = counters.bytes_by_get;
        bool advanced = false;
        for (Receive& receive : receives_) {
            if (Connection* connection = receive.sender().peer().connection();
                connection && !receive.awaits_staging(*connection)) {
                List<Receive, PostedKey>::remove(receive);
                receive.answer(*connection);
                advanced = true;
            }
            if (counters.bytes_by_get != read_before)
                break;
        }
        return advanced;
    }
    bool has_work() const override { return !receives_.empty(); }
    bool is_urgent() const override { return false; }

    List<Receive, PostedKey> receives_; ///< Their hook for a posted queue is free, since they have matched.
};

constinit NeverDestroyed<DeferredAnswers> deferred_answers;

/// Whether the caller is the progress thread, on a processor that the program could use.
bool takes_time_from_program() {
    return own_activity->waiters.get() == 0 && ProgressThread::is_current();
}

Error truncation(const Header& header, Count bytes, Count room) {
    if (is_internal(MatchingId{header.context}))
        return {MPI_ERR_TRUNCATE,
                fmt::format("world {} sent {} bytes, but the arguments here have room for {}",
                            engine().processes.describe(engine().processes.id_of(header.sender)), bytes, room)};
    return {MPI_ERR_TRUNCATE, fmt::format("the message from rank {} with tag {} has {} bytes, but the buffer holds {}",
                                          header.source, header.tag, bytes, room)};
}

[[gnu::cold, gnu::noinline]] Count truncate(const Header& header, Count bytes, Count room, Completion& completion) {
    completion.record(truncation(header, bytes, room));
    return room;
}

/// Messages carry no types, so this is the only mismatch that a receiver can see. Dense buffers are not checked, since
/// working programs use them as plain room for bytes.
[[gnu::noinline]] void check_whole_primitives(const Header& header, Count bytes, const Datatype& type,
                                              Completion& completion) {
    if (!is_internal(MatchingId{header.context}) && !primitives_in(bytes, type))
        completion.record({MPI_ERR_TYPE, fmt::format("the message from rank {} with tag {} has {} bytes, and so ends "
                                                     "inside a basic element of the datatype that receives it",
                                                     header.source, header.tag, bytes)});
}

/// Fills in the status for a message of `bytes` that has matched, and returns how many of them fit the buffer.
[[gnu::always_inline]] inline Count report_match(const Header& header, Count bytes, const Buffer& buffer,
                                                 Completion& completion, MPI_Status* status) {
    if (bytes > buffer.bytes()) [[unlikely]]
        bytes = truncate(header, bytes, buffer.bytes(), completion);
    else if (!buffer.type->is_dense() && bytes < buffer.bytes()) [[unlikely]]
        check_whole_primitives(header, bytes, *buffer.type, completion);
    describe_message(status, header.source, static_cast<int>(header.tag), bytes);
    return bytes;
}

[[gnu::always_inline]] inline void copy_eager(const Header& header, const std::byte* payload, Sequence sequence,
                                              const Buffer& buffer, Completion& completion, MPI_Status* status) {
    const Count bytes = report_match(header, header.bytes, buffer, completion, status);
    if (buffer.type->is_dense()) [[likely]]
        copy_bytes(buffer.data(), payload, bytes);
    else
        unpack(buffer, 0, payload, bytes);
    if (header.kind == PacketKind::synchronous)
        Channel::to(header.sender).queue.send_control(PacketKind::finish, sequence);
}

[[gnu::always_inline]] inline void trace_unexpected_match(const UnexpectedMessage& message, const Buffer& buffer,
                                                          const Completion& completion) {
    if (is_tracing) [[unlikely]]
        trace_match(message.header, {message_bytes(message.header, message.payload()), buffer, completion, true});
}

Receive* take_posted_for(const Header& header, const std::byte* payload, MatchingContext* matching) {
    PostedReceive* posted = matching ? matching->take_posted(header.source, header.tag) : nullptr;
    if (!posted)
        return nullptr;
    own_activity->posted_receives.add(-1);
    Receive& receive = Receive::from(*posted);
    if (is_tracing) [[unlikely]]
        trace_match(header, {message_bytes(header, payload), receive.buffer, *receive.completion, false});
    return &receive;
}

} // namespace

const Error* reason_not_to_wait(const MatchingContext& matching, const Pattern& pattern) {
    if (disruptions == 0)
        return nullptr;
    if (const Error* interruption = matching.interruption_of(pattern.tag))
        return interruption;
    const std::optional<ProcessId> sender = matching.sender_of(pattern);
    if (!sender)
        return matching.wildcard_failure;
    return engine().processes.has_failed(*sender) ? &engine().processes.peer(*sender).error() : nullptr;
}

void Receive::fail_unless_it_may_wait() {
    const Error* error = reason_not_to_wait(*matching_, pattern);
    if (error && !(error == matching_->wildcard_failure && outlasts_failures()))
        fail(*error);
}

const Error* Receive::pending_failure() const {
    const bool waits_for_any =
        pattern.source == MPI_ANY_SOURCE && List<PostedReceive, PostedKey>::contains(*this) && !is_in_transfer();
    return waits_for_any ? matching_->wildcard_failure : nullptr;
}

Operation::Description Receive::describe() const {
    if (is_in_transfer())
        return {.kind = Kind::transfer, .peer = sender().peer().id};
    Description description = matching_->describe(Kind::receive, pattern);
    description.outlasts_failures = outlasts_failures();
    return description;
}

bool Receive::fails_with(ProcessId process) const {
    return !(long_ && long_->awaits_tail) && Transfer::fails_with(process);
}

/// A message that has matched is let through, since its sender goes on with it.
void Receive::interrupt(const Error& error) {
    if (!is_in_transfer())
        fail(error);
}

void Receive::fail(const Error& error) {
    if (!is_in_transfer())
        withdraw();
    else if (is_deferred())
        List<Receive, PostedKey>::remove(*this);
    else
        sender().awaiting_data.erase(long_->sequence);
    Operation::fail(error);
}

void Receive::cancel() {
    if (is_in_transfer())
        return;
    withdraw();
    if (status)
        set_cancelled(*status, true);
    complete();
}

void Receive::track_posted() {
    track();
    // The load decides whether the progress thread will help to copy, or leave that to the sender.
    if (buffer.bytes() > tunables.single_copy_alone_bytes && own_activity->waiters.get() == 0)
        measure_load(now());
}

void Receive::withdraw() {
    matching_->withdraw(*this);
    own_activity->posted_receives.add(-1);
}

bool Receive::needs_progress() const {
    if (!is_in_transfer())
        return is_internal(matching_->id);
    return long_->write != LongMessage::Write::awaited || completion->has_callback();
}

bool Receive::wake_peer_if_away(Nanoseconds time) {
    if (is_in_transfer())
        return !is_deferred() && sender().peer().wake_if_away(PeerDemand::match, time);
    // The program's own messages and blocking collectives leave when they are called, so a progress thread is no help.
    const bool is_from_task = is_internal(matching_->id) && completion->has_callback();
    const std::optional<ProcessId> from = is_from_task ? matching_->sender_of(pattern) : std::nullopt;
    return from && engine().processes.peer(*from).wake_if_away(PeerDemand::match, time);
}

/// The message has left its queue and cannot be put back, so a lack of memory here ends the job, as it does in
/// progress.
void Receive::start(const OwnedMessage& message) try {
    completion->expect();
    long_.reset();
    trace_unexpected_match(*message, buffer, *completion);
    const Header& header = message->header;
    if (header.kind == PacketKind::request_to_send) [[unlikely]]
        take_request_to_send(header, read_payload<RequestToSend>(message->payload()), message->sequence,
                             /*was_posted=*/false);
    else if (header.kind == PacketKind::speculative) [[unlikely]]
        take_speculative(header, message->payload(), *std::exchange(message->tail, nullptr));
    else
        take_eager(header, message->payload(), message->sequence);
} catch (const std::exception&) {
    abort_job_over_exception();
}

void Receive::take_eager(const Header& header, const std::byte* payload, Sequence sequence) {
    copy_eager(header, payload, sequence, buffer, *completion, status);
    complete();
}

void Receive::begin_transfer(const Header& header, Count message_bytes) {
    bytes = report_match(header, message_bytes, buffer, *completion, status);
    long_ = std::make_unique<LongMessage>(Channel::to(header.sender));
    track();
}

void Receive::take_request_to_send(const Header& header, const RequestToSend& request, Sequence sequence,
                                   bool was_posted) {
    begin_transfer(header, request.bytes);
    long_->sequence = sequence;
    long_->request = request;
    long_->was_posted = was_posted;
    answer_now_or_later();
}

/// On one host the best answer depends on whether the program goes on to wait, which the next progress shows.
void Receive::answer_now_or_later() {
    Peer& peer = sender().peer();
    Connection* connection = peer.connection();
    if (connection && (own_activity->waiters.get() > 0 || !connection->has_single_copy()))
        answer(*connection);
    else if (peer.has_failed())
        fail(peer.error());
    else
        deferred_answers.value.add(*this);
}

void Receive::answer(Connection& connection) {
    LongMessage& message = *long_;
    if (is_staged_on(connection))
        return read_staged(*connection.peer_heap());
    const std::uintptr_t address = message.request.address;
    const bool has_single_copy = bytes > 0 && address != 0 && buffer.is_contiguous() && connection.has_single_copy();
    const auto read = [&](Count offset, Count length) {
        const bool has_read = connection.try_read(address + offset, buffer.data() + offset, length);
        counters.bytes_by_get += has_read ? length : 0;
        return has_read;
    };
    // A single copy is slower than a put. For a shorter message it pays only if it saves waking the sender's progress
    // thread, and this process has nothing better to do with its processor.
    const bool is_long = bytes + message.read > tunables.single_copy_alone_bytes;
    const bool sender_is_away = has_single_copy && (is_long || !wait_environment.is_oversubscribed) &&
                                message.request.sender_helps == 0 && !connection.peer_is_waiting();

    if (sender_is_away && copy_last_chunk(bytes, message.read, read))
        return bytes > 0 ? deferred_answers.value.add(*this) : send_finish();
    if (has_single_copy && is_long && message.write == LongMessage::Write::not_asked_for && takes_time_from_program() &&
        ipc::accepts_writes()) {
        message.write = LongMessage::Write::awaited;
        return send_clear(no_key, reinterpret_cast<std::uintptr_t>(buffer.data()));
    }
    const RemoteKey key = bytes > 0 ? connection.register_target(*this, address != 0) : no_key;
    if (bytes == 0 || (key == no_key && has_single_copy && bytes > tunables.single_copy_bytes && read(0, bytes)))
        return send_finish();
    (key == no_key ? counters.bytes_by_packets : counters.bytes_by_put) += bytes;
    send_clear(key, 0);
}

bool Receive::is_staged_on(const Connection& connection) const {
    return long_->request.heap_offset != RequestToSend::not_staged && connection.peer_heap();
}

bool Receive::awaits_staging(const Connection& connection) const {
    if (!is_staged_on(connection))
        return false;
    return staged_so_far(long_->request, *connection.peer_heap(), needed_from_staging()) < needed_from_staging();
}

void Receive::read_staged(const ipc::ShareableHeap& heap) {
    const std::byte* message = &heap.bytes[long_->request.heap_offset];
    const Count ready = std::min(bytes, staged_so_far(long_->request, heap, needed_from_staging()));
    if (!borrows()) {
        unpack(buffer, long_->arrived, message + long_->arrived, ready - long_->arrived);
        counters.bytes_by_get += ready - std::exchange(long_->arrived, ready);
    }
    if (ready < bytes)
        return deferred_answers.value.add(*this);
    if (!borrows())
        return send_finish();
    counters.bytes_by_get += bytes;
    loan()->begin(message, sender(), long_->sequence);
    complete();
}

void Loan::send_finish() const try {
    sender_->queue.send_control(PacketKind::finish, sequence_);
} catch (const std::exception&) {
    abort_job_over_exception();
}

void Receive::send_finish() {
    sender().queue.send_control(PacketKind::finish, long_->sequence);
    complete();
}

void Receive::send_clear(RemoteKey key, std::uintptr_t address) {
    if (key == no_key)
        sender().awaiting_data[long_->sequence] = this;
    const ClearToSend clear{.bytes = bytes, .key = key, .address = address, .was_posted = long_->was_posted};
    sender().queue.send_control(PacketKind::clear_to_send, long_->sequence, &clear, sizeof clear);
}

void Receive::take_written(Count left) {
    if (long_->write != LongMessage::Write::awaited || left > bytes)
        return;
    long_->write = LongMessage::Write::over;
    sender().awaiting_data.erase(long_->sequence);
    counters.bytes_by_put += bytes - left;
    bytes = left;
    if (bytes == 0)
        complete();
    else
        answer_now_or_later();
}

void Receive::take_data(const std::byte* payload, Count length) {
    length = std::min(length, bytes - long_->arrived);
    unpack(buffer, long_->arrived, payload, length);
    long_->arrived += length;
    if (long_->arrived == bytes) {
        sender().awaiting_data.erase(long_->sequence);
        complete();
    }
}

void Receive::take_speculative(const Header& header, const std::byte* payload, SpeculativeTail& tail) {
    begin_transfer(header, read_payload<SpeculativeHead>(payload).bytes);
    unpack(buffer, 0, payload + sizeof(SpeculativeHead), std::min(bytes, SpeculativeHead::length));
    long_->awaits_tail = true;
    tail.hand_over(this);
}

void start_receive(const OwnedMessage& message, const Buffer& buffer, Completion& completion, MPI_Status* status) {
    if (message->header.kind == PacketKind::request_to_send || message->header.kind == PacketKind::speculative)
        return (new PooledReceive(nullptr, {}, buffer, completion, status))->start(message);
    trace_unexpected_match(*message, buffer, completion);
    copy_eager(message->header, message->payload(), message->sequence, buffer, completion, status);
}

constinit List<ProbedMessage, ProbedMessage> ProbedMessage::all_;

void ProbedMessage::receive(const Buffer& buffer, Completion& completion, MPI_Status* status) {
    if (interruption_)
        completion.record(*interruption_);
    else
        start_receive(message_, buffer, completion, status);
}

void ProbedMessage::apply_interruptions(const MatchingContext& matching) {
    static NeverDestroyed<Completion> unheeded;
    for (ProbedMessage& each : all_)
        if (const Header& header = each.message_->header;
            MatchingId{header.context} == matching.id && !each.interruption_)
            if ((each.interruption_ = matching.interruption_of(header.tag)))
                start_receive(each.message_, bytes_at(&each, 0), unheeded.value, nullptr);
}

Receive* start_receive(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                       MPI_Status* status, Tracking tracking) {
    if (UnexpectedMessage* message = matching.find_unexpected(pattern)) {
        start_receive(take_unexpected(matching, *message), buffer, completion, status);
        return nullptr;
    }
    auto* receive = new PooledReceive(&matching, pattern, buffer, completion, status);
    receive->post(tracking);
    return receive;
}

void start_borrowing(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                     Loan& loan) {
    auto* receive = new BorrowingReceive(matching, pattern, buffer, completion, loan);
    if (UnexpectedMessage* message = matching.find_unexpected(pattern))
        receive->start(take_unexpected(matching, *message));
    else
        receive->post();
}

void handle_message(const Header& header, const std::byte* payload) {
    const Sequence sequence = header.kind == PacketKind::eager ? 0 : ++Channel::to(header.sender).last_received;
    MatchingContext* matching = Context::find(MatchingId{header.context});
    Receive* receive = take_posted_for(header, payload, matching);
    if (receive && header.kind == PacketKind::request_to_send) [[unlikely]]
        receive->take_request_to_send(header, read_payload<RequestToSend>(payload), sequence, /*was_posted=*/true);
    else if (receive)
        receive->take_eager(header, payload, sequence);
    else if (matching && !matching->interruption_of(header.tag))
        add_unexpected(*matching, header, payload, sequence);
    else
        note_discarded(header.sender, sequence);
}

void handle_speculative(const Header& header, const std::byte* payload) {
    const auto head = read_payload<SpeculativeHead>(payload);
    Channel& sender = Channel::to(header.sender);
    // A peer speculates only after several rendezvous, and this process has connected to it for those.
    Connection* connection = sender.peer().if_connected();
    if (!connection || !connection->allows_speculative_put(head.bytes))
        return;
    MatchingContext* matching = Context::find(MatchingId{header.context});
    Receive* receive = take_posted_for(header, payload, matching);
    const bool is_in_place = receive && SpeculativeTail::fits(head.bytes, receive->buffer);
    SpeculativeTail& tail =
        *new SpeculativeTail(sender.peer().id, head.bytes, is_in_place ? &receive->buffer : nullptr);
    connection->register_speculative_target(tail, head.key);
    if (!is_in_place) {
        ++counters.mispredicted_sends;
        sender.queue.send_control(PacketKind::mispredicted);
    }
    if (receive)
        receive->take_speculative(header, payload, tail);
    else if (matching && !matching->interruption_of(header.tag))
        add_unexpected(*matching, header, payload, /*sequence=*/0, &tail);
    else
        tail.hand_over(nullptr);
}

void handle_data(const Header& header, const std::byte* payload) {
    const auto& awaiting_data = Channel::to(header.sender).awaiting_data;
    const auto found = awaiting_data.find(header.context);
    if (found == awaiting_data.end())
        return;
    if (header.kind == PacketKind::data)
        found->second->take_data(payload, header.bytes);
    else
        found->second->take_written(read_payload<Count>(payload));
}

namespace {

void drop_cancelled(const Header& header) {
    Channel& sender = Channel::to(header.sender);
    const auto entry = sender.unmatched.extract(header.context);
    if (entry.empty())
        return; // It has matched, and the sender gets the answer to that.
    if (UnexpectedMessage* message = entry.mapped())
        take_unexpected(*Context::find(MatchingId{message->header.context}), *message);
    sender.queue.send_control(PacketKind::cancelled, header.context);
}

/// A revocation that has come before them may still be pending work. If a cancel overtook it, a receive could take a
/// later message for the one that has been dropped.
class LateCancels final : private PendingWork {
public:
    void add(const Header& header) {
        headers_.push_back(header);
        schedule();
    }

private:
    bool retry() override {
        for (const Header& header : std::exchange(headers_, {}))
            if (const auto sender = engine().processes.find(header.sender);
                sender && !engine().processes.has_failed(*sender))
                drop_cancelled(header);
        return true;
    }
    bool has_work() const override { return !headers_.empty(); }

    std::vector<Header> headers_;
};

} // namespace

void handle_cancel(const Header& header) {
    static NeverDestroyed<LateCancels> late;
    if (PendingWork::any())
        late.value.add(header);
    else
        drop_cancelled(header);
}

} // namespace cohort
