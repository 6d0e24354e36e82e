/// The receiver's end of the put that follows a `speculative` packet (p2p/packet.hpp).
#pragma once

#include "base/pool.hpp"
#include "transport/connection.hpp"

namespace cohort {

/// Destroys itself once it has both ended and been handed over.
class SpeculativeTail final : public Transfer, public Pooled {
public:
    /// Whether a message of `message_bytes` can be put straight into `room`.
    static bool fits(Count message_bytes, const Buffer& room) {
        return room.is_contiguous() && room.bytes() >= message_bytes;
    }

    /// Arrives in its place in `room`, which it must fit, or in memory of its own if that is null.
    SpeculativeTail(ProcessId sender, Count message_bytes, const Buffer* room);

    /// Ends `receive`, which has the head of the message already, when the tail is there too. Null discards the tail.
    void hand_over(Transfer* receive);

private:
    Description describe() const override { return {.kind = Kind::transfer, .peer = sender_}; }
    void complete() override;
    void fail(const Error& error) override;
    void deliver();

    const ProcessId sender_;
    Scratch own_memory_;
    Transfer* receive_ = nullptr;
    std::unique_ptr<Error> error_;
    bool has_ended_ = false;
    bool is_handed_over_ = false;
};

} // namespace cohort
