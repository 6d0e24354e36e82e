/// The receiver's side of the protocol in p2p/packet.hpp.
///
/// A message that is too long for its buffer fills the buffer, writes nothing past it, and leaves an error in the
/// completion. A `status` may be null.
#pragma once

#include "p2p/completion.hpp"
#include "p2p/flow_control.hpp"
#include "p2p/progress.hpp"
#include "p2p/status.hpp"
#include "p2p/transports.hpp"

namespace cohort {

class Peer;

/// One receive, which may be started again once it is over. `completion` counts it until `buffer` and `status` are
/// filled, and it must stay where it is for as long.
struct Receive : Posted, Transfer {
    Receive(const Pattern& wanted, const Buffer& into, Completion& waiting, MPI_Status* result)
        : Posted(wanted), Transfer(into), type(into.type), completion(waiting), status(result) {}

    /// Never blocks.
    void start(MatchingContext& matching) {
        completion.expect();
        sender = nullptr;
        if (Message* message = matching.find_message(pattern))
            take(take_out(matching, *message));
        else
            matching.post(*this);
    }
    void take(const HeldMessage& message);
    void finish() override { completion.finish(); }

    Ref<const Datatype> type;
    Completion& completion;
    MPI_Status* status;

    /// Once it has matched a long message, the sender, and the body if that was announced.
    Peer* sender = nullptr;
    struct Body {
        Serial serial;
        std::uintptr_t address;
        Count arrived;
        bool was_waited_for;
    } body{};
};

/// Starts a receive that needs no place of its own. The result is for `cancel_receive`, and is valid only until the
/// receive is over. It is null if the message was there already.
Receive* start_receive(MatchingContext& matching, const Pattern& pattern, const Buffer& buffer, Completion& completion,
                       MPI_Status* status);

/// The same for a message that has been matched already.
void start_receive(const HeldMessage& message, const Buffer& buffer, Completion& completion, MPI_Status* status);

/// Completes a receive as cancelled, unless it has met its message.
void cancel_receive(MatchingContext& matching, Receive& receive);

/// Whether a packet is a whole message that matches, needs no answer, and fits `room` bytes.
[[gnu::always_inline]] inline bool is_simply_for(const Header& header, const Pattern& pattern, Count room) {
    return header.kind == PacketKind::eager && pattern.matches(header.source, header.tag) && header.bytes <= room;
}

/// How much an express receive may do to succeed.
enum class Effort : std::uint8_t { no_calls, no_waiting, brief_spin };

/// Copies the next packet in the inbox straight to `buffer` if it is the message wanted, with no request and no queue.
/// Fails now and then on purpose, since a program whose every message is there already must still make progress.
[[gnu::always_inline]] inline bool try_receive_express(const MatchingContext& matching, const Pattern& pattern,
                                                       void* buffer, Count room, MPI_Status* status, Effort effort) {
    shm::RingReader& inbox = transports.shared_memory->reader;
    if (!matching.is_empty())
        return false;
    if (inbox.is_at_milestone() && (effort == Effort::no_calls || !only_inbox_needs_progress())) [[unlikely]]
        return false;
    const Header* header = inbox.peek();
    if (!header && !(effort == Effort::brief_spin && (header = spin_for_packet())))
        return false;
    const std::size_t bytes = header->bytes;
    if (MatchingId{header->context} != matching.id || !is_simply_for(*header, pattern, room) ||
        (effort == Effort::no_calls && bytes > shm::Ring::short_limit))
        return false;
    describe_message(status, header->source, static_cast<int>(header->tag), static_cast<Count>(bytes));
    copy_bytes(static_cast<std::byte*>(buffer), inbox.payload(bytes), bytes);
    inbox.pop(bytes);
    return true;
}

[[gnu::always_inline]] inline bool try_receive_express(const MatchingContext& matching, const Pattern& pattern,
                                                       const Buffer& buffer, MPI_Status* status, bool patient) {
    return try_receive_express(matching, pattern, buffer.base, buffer.plain_bytes(), status,
                               patient ? Effort::brief_spin : Effort::no_waiting);
}

/// Takes in an `eager`, `synchronous` or `announce` packet.
void accept_message(const Header& header, const std::byte* payload);
void accept_head(const Header& header, const std::byte* payload);
void accept_data(const Header& header, const std::byte* payload);
void accept_retraction(const Header& header);

/// A long message can be asked for only once the link to its sender is there. These are the receives that wait for it.
bool any_receive_awaits_link();
bool resume_receives_awaiting_link();

} // namespace cohort
