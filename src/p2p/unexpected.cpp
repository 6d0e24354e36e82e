#include "p2p/unexpected.hpp"

#include "base/bytes.hpp"
#include "base/pool.hpp"
#include "p2p/channel.hpp"
#include "p2p/speculative_tail.hpp"
#include "p2p/tracing.hpp"
#include "registry/counters.hpp"
#include "registry/settings.hpp"

namespace cohort {
namespace {

std::size_t block_size(const Header& header) {
    return sizeof(UnexpectedMessage) + header.bytes;
}

Count footprint(const UnexpectedMessage& message) {
    const Header& header = message.header;
    const Count bytes =
        header.kind == PacketKind::speculative ? message_bytes(header, message.payload()) : header.bytes;
    return Count{sizeof(UnexpectedMessage)} + bytes;
}

} // namespace

void add_unexpected(MatchingContext& matching, const Header& header, const std::byte* payload, Sequence sequence,
                    SpeculativeTail* tail) {
    auto* memory = static_cast<std::byte*>(Pool::allocate(block_size(header)));
    auto* message = new (memory) UnexpectedMessage;
    message->header = header;
    message->sequence = sequence;
    message->tail = tail;
    copy_bytes(memory + sizeof(UnexpectedMessage), payload, header.bytes);
    matching.add_unexpected(*message);
    ++counters.unexpected_queue_length;
    if (is_tracing) [[unlikely]]
        trace_unexpected(message->header, message_bytes(header, payload));
    notify_threads();

    Channel& sender = Channel::to(header.sender);
    if (sequence != 0)
        sender.unmatched[sequence] = message;
    const Count bytes = footprint(*message);
    ++counters.unexpected_messages;
    counters.unexpected_bytes += bytes;
    sender.unexpected_bytes += bytes;
    if (sender.unexpected_bytes > tunables.unexpected_share && !sender.has_throttled_peer &&
        counters.unexpected_bytes > settings().unexpected_limit) {
        sender.has_throttled_peer = true;
        ++counters.throttled_senders;
        sender.queue.send_control(PacketKind::throttle);
    }
}

OwnedMessage take_unexpected(MatchingContext& matching, UnexpectedMessage& message) {
    matching.remove_unexpected(message);
    --counters.unexpected_queue_length;
    if (message.sequence != 0) [[unlikely]]
        Channel::to(message.header.sender).unmatched.erase(message.sequence);
    return OwnedMessage(&message);
}

void discard_unexpected(MatchingContext& matching, UnexpectedMessage& message) {
    matching.remove_unexpected(message);
    --counters.unexpected_queue_length;
    note_discarded(message.header.sender, message.sequence); // Allocates nothing, since the entry is there.
    FreeMessage()(&message);
}

void note_discarded(GlobalId sender, Sequence sequence) {
    if (sequence != 0)
        Channel::to(sender).unmatched[sequence] = nullptr;
}

void FreeMessage::operator()(UnexpectedMessage* message) const {
    Channel& sender = Channel::to(message->header.sender);
    const Count bytes = footprint(*message);
    if (message->tail) [[unlikely]]
        message->tail->hand_over(nullptr);
    Pool::free(message, block_size(message->header));
    counters.unexpected_bytes -= bytes;
    sender.unexpected_bytes -= bytes;
    assert(sender.unexpected_bytes >= 0);
    if (sender.has_throttled_peer && (sender.unexpected_bytes <= tunables.unexpected_share / 2 ||
                                      counters.unexpected_bytes <= settings().unexpected_limit / 2)) {
        sender.has_throttled_peer = false;
        sender.queue.send_control(PacketKind::resume);
    }
}

} // namespace cohort
