/// The memory for unexpected messages, and the flow control that bounds it.
///
/// A process always drains its transports. Once it holds more than COHORT_UNEXPECTED_LIMIT, it tells each sender that
/// has used up its share to `throttle`: to send by rendezvous only, so that a blocking send waits for the receive. It
/// says `resume` when the pressure has gone. Unlike credits, this costs a sender nothing until then.
#pragma once

#include "p2p/matching.hpp"

#include <memory>

namespace cohort {

struct FreeMessage {
    void operator()(UnexpectedMessage* message) const;
};
/// One that has left its unexpected queue. It counts towards the limit until it is freed.
using OwnedMessage = std::unique_ptr<UnexpectedMessage, FreeMessage>;

/// Copies a packet that no receive has matched into the unexpected queue.
void add_unexpected(MatchingContext& matching, const Header& header, const std::byte* payload, Sequence sequence,
                    SpeculativeTail* tail = nullptr);

OwnedMessage take_unexpected(MatchingContext& matching, UnexpectedMessage& message);

/// Frees a message whose matching context is about to go.
void discard_unexpected(MatchingContext& matching, UnexpectedMessage& message);

/// For a message whose matching context has gone, and which its sender may yet want to cancel.
void note_discarded(GlobalId sender, Sequence sequence);

} // namespace cohort
