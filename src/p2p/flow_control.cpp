#include "p2p/flow_control.hpp"

#include "base/bytes.hpp"
#include "base/pool.hpp"
#include "base/settings.hpp"
#include "p2p/peer.hpp"

namespace cohort {
namespace {

/// What a sender may always leave here, however much the others have left.
constexpr Count guaranteed_share = Count{64} * 1024;

Count total_held = 0;

Count footprint(const Header& header) {
    return Count{sizeof(Message)} + header.bytes;
}

} // namespace

void keep(Mailbox& mailbox, const Header& header, const std::byte* payload, Serial serial) {
    auto* memory = static_cast<std::byte*>(Pool::allocate(footprint(header)));
    auto* message = new (memory) Message;
    message->header = header;
    message->serial = serial;
    copy_bytes(memory + sizeof(Message), payload, header.bytes);
    mailbox.hold(*message);
    notify_threads();

    Peer& sender = Peer::of(header.sender);
    total_held += footprint(header);
    sender.bytes_held += footprint(header);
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
    const Count bytes = footprint(message->header);
    Pool::free(message, bytes);
    total_held -= bytes;
    sender.bytes_held -= bytes;
    if (sender.told_to_throttle &&
        (sender.bytes_held <= guaranteed_share / 2 || total_held <= settings().unexpected_limit / 2)) {
        sender.told_to_throttle = false;
        sender.tell(PacketKind::resume);
    }
}

} // namespace cohort
