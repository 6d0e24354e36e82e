/// What follows the head of a message that was pushed early (p2p/packet.hpp), at its receiver.
#pragma once

#include "base/pool.hpp"
#include "transport/transport.hpp"

namespace cohort {

/// Frees itself once it has both arrived and been handed over.
class Tail final : public Transfer, public Pooled {
public:
    /// Whether a message of `message_bytes` can go straight into `room`.
    static bool fits(Count message_bytes, const Buffer& room) {
        return room.is_contiguous() && room.bytes() >= message_bytes;
    }

    /// Arrives in its place in `room`, which it must fit, or else in memory of its own if that is null.
    Tail(Count message_bytes, const Buffer* room);

    /// Finishes `whole`, which has the head already, when it has its part of this too. Null throws this away.
    void hand_over(Transfer* whole);

private:
    void finish() override;
    void deliver();

    Scratch own_memory_;
    Transfer* whole_ = nullptr;
    bool has_arrived_ = false;
    bool is_handed_over_ = false;
};

} // namespace cohort
