#include "p2p/receive.hpp"

#include "base/pool.hpp"
#include "p2p/context.hpp"
#include "p2p/peer.hpp"

#include <algorithm>

namespace cohort {

/// A receive that could not finish at once: it is posted, or the body of its message is on its way.
struct Receive final : Posted, Transfer, Pooled {
    Receive(const Buffer& into, Completion& waiting, MPI_Status* result)
        : type(into.type), completion(waiting), status(result) {
        buffer = into;
        completion.expect();
    }

    void finish() override {
        completion.finish();
        delete this;
    }

    Ref<const Datatype> type;
    Completion& completion;
    MPI_Status* status;

    // Once it has matched an announcement.
    Peer* sender = nullptr;
    Serial serial = 0;
    std::uintptr_t address = 0;
    Count arrived = 0;
};

namespace {

constinit List<Receive, Transfer> awaiting_link;

[[gnu::cold]] Error truncation(const Header& header, Count bytes, Count room) {
    if (is_library_mailbox(MailboxId{header.context}))
        return {MPI_ERR_TRUNCATE, fmt::format("world rank {} sent {} bytes, but the arguments here have room for {}",
                                              number(header.sender), bytes, room)};
    return {MPI_ERR_TRUNCATE, fmt::format("the message from rank {} with tag {} has {} bytes, but the buffer holds {}",
                                          header.source, header.tag, bytes, room)};
}

/// Reports the match of a message of `bytes`, and returns how many of them to take.
Count match(const Header& header, Count bytes, const Buffer& buffer, Completion& completion, MPI_Status* status) {
    if (bytes > buffer.bytes()) [[unlikely]] {
        completion.record(truncation(header, bytes, buffer.bytes()));
        bytes = buffer.bytes();
    }
    describe_message(status, header.source, static_cast<int>(header.tag), bytes);
    return bytes;
}

void take_short(const Header& header, const std::byte* payload, Serial serial, const Buffer& buffer,
                Completion& completion, MPI_Status* status) {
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
    if (receive.bytes == 0 || (receive.address != 0 && link.try_fetch(receive, receive.address))) {
        sender.tell(PacketKind::taken, receive.serial);
        receive.finish();
        return;
    }
    const Grant grant{receive.bytes, link.expect(receive, /*from_contiguous=*/receive.address != 0)};
    if (grant.ticket == no_ticket)
        sender.awaiting_data[receive.serial] = &receive;
    sender.tell(PacketKind::grant, receive.serial, &grant, sizeof grant);
}

void take_long(const Header& header, const std::byte* payload, Serial serial, Receive& receive) {
    const auto announcement = read_payload<Announcement>(payload);
    receive.bytes = match(header, announcement.bytes, receive.buffer, receive.completion, receive.status);
    receive.sender = &Peer::of(header.sender);
    receive.serial = serial;
    receive.address = announcement.address;
    notify_threads(); // One that sleeps with no time limit may have work now.
    if (Link* link = receive.sender->link())
        ask_for_body(receive, *link);
    else
        awaiting_link.push_back(receive);
}

} // namespace

void start_receive(HeldMessage message, const Buffer& buffer, Completion& completion, MPI_Status* status) {
    if (message->header.kind == PacketKind::announce)
        take_long(message->header, message->payload(), message->serial, *new Receive(buffer, completion, status));
    else
        take_short(message->header, message->payload(), message->serial, buffer, completion, status);
}

Receive* start_receive(Mailbox& mailbox, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                       MPI_Status* status) {
    if (Message* message = mailbox.find_message(pattern)) {
        start_receive(take_out(mailbox, *message), buffer, completion, status);
        return nullptr;
    }
    auto* receive = new Receive(buffer, completion, status);
    receive->pattern = pattern;
    mailbox.post(*receive);
    return receive;
}

void cancel_receive(Mailbox& mailbox, Receive& receive) {
    if (receive.sender)
        return;
    mailbox.withdraw(receive);
    if (receive.status)
        set_cancelled(*receive.status, true);
    receive.finish();
}

void accept_message(const Header& header, const std::byte* payload) {
    const Serial serial = header.kind == PacketKind::eager ? 0 : ++Peer::of(header.sender).last_received;
    Mailbox* mailbox = Context::find(MailboxId{header.context});
    if (!mailbox) [[unlikely]]
        return;
    auto* receive = static_cast<Receive*>(mailbox->take_receive(header.source, header.tag));
    if (!receive) {
        keep(*mailbox, header, payload, serial);
    } else if (header.kind == PacketKind::announce) {
        take_long(header, payload, serial, *receive);
    } else {
        take_short(header, payload, serial, receive->buffer, receive->completion, receive->status);
        receive->finish();
    }
}

void accept_data(const Header& header, const std::byte* payload) {
    auto& awaiting_data = Peer::of(header.sender).awaiting_data;
    const auto found = awaiting_data.find(header.context);
    if (found == awaiting_data.end())
        return;
    Receive& receive = *found->second;
    const Count bytes = std::min<Count>(header.bytes, receive.bytes - receive.arrived);
    unpack(receive.buffer, receive.arrived, payload, bytes);
    receive.arrived += bytes;
    if (receive.arrived == receive.bytes) {
        awaiting_data.erase(found);
        receive.finish();
    }
}

void accept_retraction(const Header& header) {
    // Cancelling a send is deprecated and rare, so this search may be slow.
    for (Context* context : Context::all()) {
        if (!context)
            continue;
        for (Message& message : context->program.messages()) {
            if (message.header.sender == header.sender && message.serial == header.context) {
                take_out(context->program, message);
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
            List<Receive, Transfer>::remove(receive);
            ask_for_body(receive, *link);
            resumed = true;
        }
    }
    return resumed;
}

} // namespace cohort
