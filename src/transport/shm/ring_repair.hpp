/// Gets a ring going again when a writer has died between claiming a slot and marking it as ready.
///
/// A slot does not say who has claimed it, since that would cost every message an instruction. So the reader notes the
/// tail, and holds a roll call of the writers. A process answers from its progress engine, and so never in the middle
/// of a packet. Once each has answered or exited, the slots before that tail which are still not ready never will be.
#pragma once

#include "progress/source.hpp"
#include "transport/shm/inbox.hpp"

#include <optional>
#include <vector>

namespace cohort::shm {

class RingRepair final : private PendingWork {
public:
    RingRepair(Inbox& inbox, RingReader& reader) : inbox_(inbox), reader_(reader) {}
    ~RingRepair();

    /// Sees to it that the reader gets past all that has been claimed so far. Call this when a process has failed.
    void start();

    /// The same if the reader has stood before a claimed slot since the previous call. Call this periodically.
    void check();

    /// Call this on an alert.
    void answer_roll_calls() const { inbox_.answered_roll_calls = inbox_.roll_calls.load(); }

private:
    struct Absentee {
        ipc::Segment inbox;
        std::uint32_t roll_call;
    };

    void call_roll();
    bool retry() override;
    bool has_work() const override { return end_.has_value(); }

    Inbox& inbox_;
    RingReader& reader_;
    std::optional<Ring::Position> end_;              ///< The tail that the reader is to reach.
    std::optional<std::vector<Absentee>> absentees_; ///< Nothing until the roll has been called.
    Nanoseconds next_probe_ = 0;
    std::optional<Ring::Position> stuck_at_;
    std::uint32_t additions_at_sweep_ = 0;
};

} // namespace cohort::shm
