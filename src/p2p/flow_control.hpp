/// The memory for messages that arrive before their receive, and how a process keeps it bounded.
///
/// A process always drains its inbox. Once it holds more than its limit, it tells each sender that has used up its
/// guaranteed share to `throttle`: to announce its messages instead of sending them, so that a blocking send waits for
/// the receive. It says `resume` when the pressure has gone. A sender pays nothing for this until then.
#pragma once

#include "p2p/matching.hpp"

#include <memory>

namespace cohort {

struct DiscardMessage {
    void operator()(Message* message) const;
};
using HeldMessage = std::unique_ptr<Message, DiscardMessage>;

/// Copies a packet that no receive wanted into `mailbox`.
void keep(MatchingContext& matching, const Header& header, const std::byte* payload, Serial serial,
          Tail* tail = nullptr);

/// For a message whose mailbox has gone.
void note_discarded(const Header& header, Serial serial);

inline HeldMessage take_out(MatchingContext& matching, Message& message) {
    matching.remove(message);
    return HeldMessage(&message);
}

} // namespace cohort
