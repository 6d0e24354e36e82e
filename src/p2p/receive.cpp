#include "p2p/receive.hpp"

#include "base/pool.hpp"
#include "datatype/signature.hpp"
#include "p2p/context.hpp"
#include "p2p/peer.hpp"
#include "p2p/tail.hpp"

#include <algorithm>

namespace cohort {
namespace {

struct PooledReceive final : Receive, Pooled {
    PooledReceive(const Pattern& wanted, const Buffer& into, Completion& waiting, MPI_Status* result)
        : Receive(wanted, into, waiting, result) {
        completion.expect();
    }

    void finish() override {
        completion.finish();
        delete this;
    }
};

constinit List<Receive, PostedKey> awaiting_link; // A receive that has matched is in no mailbox.

Error truncation(const Header& header, Count bytes, Count room) {
    if (is_internal(MatchingId{header.context}))
        return {MPI_ERR_TRUNCATE, fmt::format("world rank {} sent {} bytes, but the arguments here have room for {}",
                                              number(header.sender), bytes, room)};
    return {MPI_ERR_TRUNCATE, fmt::format("the message from rank {} with tag {} has {} bytes, but the buffer holds {}",
                                          header.source, header.tag, bytes, room)};
}

[[gnu::cold, gnu::noinline]] Count truncate(const Header& header, Count bytes, Count room, Completion& completion) {
    completion.record(truncation(header, bytes, room));
    return room;
}

/// Messages carry no types, so this is the only mismatch that a receiver can see. Dense buffers are let off, since
/// working programs use them as plain room for bytes.
[[gnu::noinline]] void check_whole_primitives(const Header& header, Count bytes, const Datatype& type,
                                              Completion& completion) {
    if (!is_internal(MatchingId{header.context}) && !primitives_in(bytes, type))
        completion.record({MPI_ERR_TYPE, fmt::format("the message from rank {} with tag {} has {} bytes, and so ends "
                                                     "inside a basic element of the datatype that receives it",
                                                     header.source, header.tag, bytes)});
}

/// Reports the match of a message of `bytes`, and returns how many of them to take.
[[gnu::always_inline]] inline Count match(const Header& header, Count bytes, const Buffer& buffer,
                                          Completion& completion, MPI_Status* status) {
    if (bytes > buffer.bytes()) [[unlikely]]
        bytes = truncate(header, bytes, buffer.bytes(), completion);
    else if (!buffer.type->is_dense() && bytes < buffer.bytes()) [[unlikely]]
        check_whole_primitives(header, bytes, *buffer.type, completion);
    describe_message(status, header.source, static_cast<int>(header.tag), bytes);
    return bytes;
}

[[gnu::always_inline]] inline void take_short(const Header& header, const std::byte* payload, Serial serial,
                                              const Buffer& buffer, Completion& completion, MPI_Status* status) {
    const Count bytes = match(header, header.bytes, buffer, completion, status);
    if (buffer.type->is_dense()) [[likely]]
        copy_bytes(buffer.data(), payload, bytes);
    else
        unpack(buffer, 0, payload, bytes);
    if (header.kind == PacketKind::synchronous)
        Peer::of(header.sender).tell(PacketKind::taken, serial);
}

void ask_for_body(Receive& receive, Link& link) {
    Peer& sender = *receive.sender;
    if (receive.bytes == 0 || (receive.body.address != 0 && link.try_fetch(receive, receive.body.address))) {
        sender.tell(PacketKind::taken, receive.body.serial);
        receive.finish();
        return;
    }
    const Ticket ticket = link.expect(receive, /*from_contiguous=*/receive.body.address != 0);
    const Grant grant{receive.bytes, ticket, receive.body.was_waited_for};
    if (grant.ticket == no_ticket)
        sender.awaiting_data[receive.body.serial] = &receive;
    sender.tell(PacketKind::grant, receive.body.serial, &grant, sizeof grant);
}

void match_long(const Header& header, Count bytes, Receive& receive) {
    receive.bytes = match(header, bytes, receive.buffer, receive.completion, receive.status);
    receive.sender = &Peer::of(header.sender);
    notify_threads(); // One that sleeps with no time limit may have work now.
}

void take_long(const Header& header, const Announcement& announcement, Serial serial, Receive& receive,
               bool was_waiting) {
    match_long(header, announcement.bytes, receive);
    receive.body = {.serial = serial, .address = announcement.address, .arrived = 0, .was_waited_for = was_waiting};
    if (Link* link = receive.sender->link())
        ask_for_body(receive, *link);
    else
        awaiting_link.push_back(receive);
}

void take_head(const Header& header, const std::byte* payload, Tail& tail, Receive& receive) {
    match_long(header, read_payload<Head>(payload).bytes, receive);
    unpack(receive.buffer, 0, payload + sizeof(Head), std::min(receive.bytes, Head::length));
    tail.hand_over(&receive);
}

Receive* take_receive_for(const Header& header, MatchingContext* matching) {
    return matching ? static_cast<Receive*>(matching->take_receive(header.source, header.tag)) : nullptr;
}

[[gnu::noinline]] void accept_any_message(const Header& header, const std::byte* payload) {
    const Serial serial = header.kind == PacketKind::eager ? 0 : ++Peer::of(header.sender).last_received;
    MatchingContext* matching = Context::find(MatchingId{header.context});
    Receive* receive = take_receive_for(header, matching);
    if (receive && header.kind == PacketKind::announce) [[unlikely]]
        return take_long(header, read_payload<Announcement>(payload), serial, *receive, /*was_waiting=*/true);
    if (receive) {
        take_short(header, payload, serial, receive->buffer, receive->completion, receive->status);
        receive->finish();
    } else if (matching) {
        keep(*matching, header, payload, serial);
    } else {
        note_discarded(header, serial);
    }
}

} // namespace

void Receive::take(const HeldMessage& message) {
    const Header& header = message->header;
    if (header.kind == PacketKind::announce) [[unlikely]]
        return take_long(header, read_payload<Announcement>(message->payload()), message->serial, *this,
                         /*was_waiting=*/false);
    if (header.kind == PacketKind::head) [[unlikely]]
        return take_head(header, message->payload(), *std::exchange(message->tail, nullptr), *this);
    take_short(header, message->payload(), message->serial, buffer, completion, status);
    finish();
}

void start_receive(const HeldMessage& message, const Buffer& buffer, Completion& completion, MPI_Status* status) {
    if (message->header.kind == PacketKind::announce || message->header.kind == PacketKind::head)
        (new PooledReceive({}, buffer, completion, status))->take(message);
    else
        take_short(message->header, message->payload(), message->serial, buffer, completion, status);
}

Receive* start_receive(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                       MPI_Status* status) {
    if (Message* message = matching.find_message(pattern)) {
        start_receive(take_out(matching, *message), buffer, completion, status);
        return nullptr;
    }
    auto* receive = new PooledReceive(pattern, buffer, completion, status);
    matching.post(*receive);
    return receive;
}

void cancel_receive(MatchingContext& matching, Receive& receive) {
    if (receive.sender)
        return;
    matching.withdraw(receive);
    if (receive.status)
        set_cancelled(*receive.status, true);
    receive.finish();
}

void accept_message(const Header& header, const std::byte* payload) {
    // The usual case calls nothing, and so saves no registers: a tiny message that the oldest receive has room for.
    const std::size_t bytes = header.bytes;
    const MatchingContext* matching = Context::find(MatchingId{header.context});
    auto* receive = matching ? static_cast<Receive*>(matching->oldest_receive()) : nullptr;
    if (!receive || bytes > shm::Ring::short_limit ||
        !is_simply_for(header, receive->pattern, receive->buffer.plain_bytes()))
        return accept_any_message(header, payload);
    List<Posted, PostedKey>::remove(*receive);
    describe_message(receive->status, header.source, static_cast<int>(header.tag), static_cast<Count>(bytes));
    copy_bytes(static_cast<std::byte*>(receive->buffer.base), payload, bytes);
    receive->finish();
}

void accept_head(const Header& header, const std::byte* payload) {
    const auto head = read_payload<Head>(payload);
    Peer& sender = Peer::of(header.sender);
    Link* link = sender.link();
    if (!link || !link->pushes_early(head.bytes))
        return; // No rank sends that.
    MatchingContext* matching = Context::find(MatchingId{header.context});
    Receive* receive = take_receive_for(header, matching);
    const bool is_awaited = receive && Tail::fits(head.bytes, receive->buffer);
    Tail& tail = *new Tail(head.bytes, is_awaited ? &receive->buffer : nullptr);
    link->expect_early(tail, head.ticket);
    if (!is_awaited)
        sender.tell(PacketKind::unawaited);
    if (receive)
        take_head(header, payload, tail, *receive);
    else if (matching)
        keep(*matching, header, payload, /*serial=*/0, &tail);
    else
        tail.hand_over(nullptr);
}

void accept_data(const Header& header, const std::byte* payload) {
    auto& awaiting_data = Peer::of(header.sender).awaiting_data;
    const auto found = awaiting_data.find(header.context);
    if (found == awaiting_data.end())
        return;
    Receive& receive = *found->second;
    const Count bytes = std::min<Count>(header.bytes, receive.bytes - receive.body.arrived);
    unpack(receive.buffer, receive.body.arrived, payload, bytes);
    receive.body.arrived += bytes;
    if (receive.body.arrived == receive.bytes) {
        awaiting_data.erase(found);
        receive.finish();
    }
}

void accept_retraction(const Header& header) {
    if (Peer& sender = Peer::of(header.sender); sender.discarded.erase(header.context) > 0)
        return sender.tell(PacketKind::retracted, header.context);
    // Cancelling a send is deprecated and rare, so this search may be slow.
    for (Context* context : Context::all()) {
        if (!context)
            continue;
        for (Message& message : context->user.messages()) {
            if (message.header.sender == header.sender && message.serial == header.context) {
                take_out(context->user, message);
                Peer::of(header.sender).tell(PacketKind::retracted, header.context);
                return;
            }
        }
    }
}

bool any_receive_awaits_link() {
    return !awaiting_link.empty();
}

bool resume_receives_awaiting_link() {
    bool resumed = false;
    for (Receive& receive : awaiting_link) {
        if (Link* link = receive.sender->link()) {
            receive.unlink();
            ask_for_body(receive, *link);
            resumed = true;
        }
    }
    return resumed;
}

} // namespace cohort
