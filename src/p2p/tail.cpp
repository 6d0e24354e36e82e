#include "p2p/tail.hpp"

#include "p2p/packet.hpp"

#include <memory>

namespace cohort {

Tail::Tail(Count message_bytes, const Buffer* room) : Transfer({}) {
    bytes = message_bytes - Head::length;
    if (!room)
        own_memory_ = Scratch(bytes, byte_type());
    buffer = room ? bytes_at(room->data() + Head::length, bytes) : own_memory_.buffer();
}

void Tail::hand_over(Transfer* whole) {
    whole_ = whole;
    is_handed_over_ = true;
    if (has_arrived_)
        deliver();
}

void Tail::finish() {
    has_arrived_ = true;
    if (is_handed_over_)
        deliver();
}

void Tail::deliver() {
    const std::unique_ptr<Tail> self(this);
    if (!whole_)
        return;
    if (own_memory_.buffer().count > 0 && whole_->bytes > Head::length)
        unpack(whole_->buffer, Head::length, buffer.data(), whole_->bytes - Head::length);
    whole_->finish();
}

} // namespace cohort
