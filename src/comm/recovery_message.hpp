/// What the members of a communicator tell each other in order to get over a failure (comm/recovery.hpp).
#pragma once

#include "comm/consensus.hpp"

#include <string>
#include <string_view>

namespace cohort {

/// What the members have given up. It only grows, so it can be merged in any order.
struct Damage {
    static constexpr std::uint64_t no_call = UINT64_MAX;

    /// Returns whether that has changed anything.
    bool merge(const Damage& other);
    bool operator==(const Damage&) const = default;

    bool is_revoked = false;
    /// The first collective call that some member will not see through, in each of the series that a communicator
    /// counts: blocking, nonblocking and checked.
    std::array<std::uint64_t, 3> first_abandoned{no_call, no_call, no_call};
};

struct RecoveryMessage {
    enum class Kind : std::uint8_t {
        news,      ///< Of damage. It is answered.
        answer,    ///< With the damage that is known there.
        gone,      ///< The sender has freed or closed the communicator, or has never got it.
        consensus, ///< A step of an agreement.
        abort,     ///< The receiver is to end. It is about no communicator.
    };
    static constexpr int nobody = -1;

    /// Throws unless `bytes` is a message whose lists are in order. Whether its ranks exist is left to `fits`.
    static RecoveryMessage parse(std::string_view bytes);
    std::string bytes() const;
    bool fits(int members) const;

    Kind kind;
    ContextId sender_context{};
    Damage damage{};
    int failed_rank = nobody; ///< With damage: one member that has failed, for the error that it causes.
    Consensus::Message step{};
    // For an abort.
    int status = 0;
    bool ends_job = false;
    std::string reason{};
};

} // namespace cohort
