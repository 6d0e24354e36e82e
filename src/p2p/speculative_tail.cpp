#include "p2p/speculative_tail.hpp"

#include "p2p/packet.hpp"

#include <memory>

namespace cohort {

SpeculativeTail::SpeculativeTail(ProcessId sender, Count message_bytes, const Buffer* room)
    : Transfer({}, nullptr), sender_(sender) {
    bytes = message_bytes - SpeculativeHead::length;
    if (!room)
        own_memory_ = Scratch(bytes, byte_type());
    buffer = room ? bytes_at(room->data() + SpeculativeHead::length, bytes) : own_memory_.buffer();
    track();
}

void SpeculativeTail::hand_over(Transfer* receive) {
    assert(!is_handed_over_);
    receive_ = receive;
    is_handed_over_ = true;
    if (has_ended_)
        deliver();
}

void SpeculativeTail::complete() {
    Operation::complete();
    has_ended_ = true;
    if (is_handed_over_)
        deliver();
}

void SpeculativeTail::fail(const Error& error) {
    error_ = std::make_unique<Error>(error);
    complete();
}

void SpeculativeTail::deliver() {
    const std::unique_ptr<SpeculativeTail> self(this);
    if (!receive_)
        return;
    if (error_)
        return receive_->fail(*error_);
    if (own_memory_.buffer().count > 0 && receive_->bytes > SpeculativeHead::length)
        unpack(receive_->buffer, SpeculativeHead::length, buffer.data(), receive_->bytes - SpeculativeHead::length);
    receive_->complete();
}

} // namespace cohort
