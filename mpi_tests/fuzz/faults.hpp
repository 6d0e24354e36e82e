/// The fuzzing target for what members tell each other about failures.
#pragma once

#include "comm/recovery_message.hpp"
#include "fuzz/input.hpp"

#include <algorithm>

namespace cohort::fuzz {

/// The input is tried as it is. A fuzzer would hardly find the lengths of the fields, so it also fills in messages,
/// which an agreement then takes among starts and failures.
inline void recovery(Input input) {
    constexpr int members = 9;
    if (RecoveryMessage message{}; accepts([&] { message = RecoveryMessage::parse(input.rest); }))
        require(RecoveryMessage::parse(message.bytes()).bytes() == message.bytes());

    const int own = input.take<std::uint8_t>() % members;
    Consensus consensus(own, members);
    while (!input.rest.empty()) {
        const int other = input.take<std::uint8_t>() % members;
        RecoveryMessage message{.kind = RecoveryMessage::Kind::consensus};
        message.step.kind = static_cast<Consensus::Message::Kind>(input.take<std::uint8_t>() % 5);
        message.step.number = input.number();
        Ballot& ballot = message.step.ballot;
        ballot.oldest_open = input.number();
        for (int left = input.take<std::uint8_t>() % 3; left > 0; --left) {
            ballot.failed.push_back(input.take<std::int8_t>());
            ballot.contexts.push_back({input.take<std::int8_t>(), input.take<std::int8_t>(), input.take<ContextId>()});
        }
        if (other == own)
            consensus.start({});
        else if (!accepts([&] { message = RecoveryMessage::parse(message.bytes()); }))
            consensus.note_failed(other);
        else if (message.fits(members))
            consensus.receive(other, message.step);
    }
    for (const auto& [rank, message] : consensus.outbox)
        require(rank != own && rank >= 0 && rank < members && std::ranges::is_sorted(message.ballot.failed));
}

} // namespace cohort::fuzz
