#include "p2p/flow_control.hpp"

#include "base/bytes.hpp"
#include "base/pool.hpp"
#include "p2p/peer.hpp"
#include "p2p/tail.hpp"
#include "registry/settings.hpp"

namespace cohort {
namespace {

/// What a sender may always leave here, however much the others have left.
constexpr Count guaranteed_share = Count{64} * 1024;

Count total_held = 0;

std::size_t block_size(const Header& header) {
    return sizeof(Message) + header.bytes;
}

Count footprint(const Message& message) {
    const Header& header = message.header;
    const Count bytes = header.kind == PacketKind::head ? message_bytes(header, message.payload()) : header.bytes;
    return Count{sizeof(Message)} + bytes;
}

} // namespace

void keep(MatchingContext& matching, const Header& header, const std::byte* payload, Serial serial, Tail* tail) {
    auto* memory = static_cast<std::byte*>(Pool::allocate(block_size(header)));
    auto* message = new (memory) Message;
    message->header = header;
    message->serial = serial;
    message->tail = tail;
    copy_bytes(memory + sizeof(Message), payload, header.bytes);
    matching.hold(*message);
    notify_threads();

    Peer& sender = Peer::of(header.sender);
    const Count bytes = footprint(*message);
    total_held += bytes;
    sender.bytes_held += bytes;
    if (sender.bytes_held > guaranteed_share && !sender.told_to_throttle && total_held > settings().unexpected_limit) {
        sender.told_to_throttle = true;
        sender.tell(PacketKind::throttle);
    }
}

void note_discarded(const Header& header, Serial serial) {
    if (serial != 0)
        Peer::of(header.sender).discarded.insert(serial);
}

void DiscardMessage::operator()(Message* message) const {
    Peer& sender = Peer::of(message->header.sender);
    const Count bytes = footprint(*message);
    if (message->tail) [[unlikely]]
        message->tail->hand_over(nullptr);
    Pool::free(message, block_size(message->header));
    total_held -= bytes;
    sender.bytes_held -= bytes;
    if (sender.told_to_throttle &&
        (sender.bytes_held <= guaranteed_share / 2 || total_held <= settings().unexpected_limit / 2)) {
        sender.told_to_throttle = false;
        sender.tell(PacketKind::resume);
    }
}

} // namespace cohort
