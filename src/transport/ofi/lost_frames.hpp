/// Attributes the send errors that name no operation, which is how a provider reports the loss of an injected frame.
///
/// Every connection with unacknowledged packets is a suspect, until those are acknowledged. A peer that has shut down
/// explains the loss of what was sent to it, and one error more, since its exit breaks its connection.
#pragma once

#include "transport/ofi/connection.hpp"

#include <span>
#include <unordered_set>
#include <vector>

namespace cohort::ofi {

class LostFrames {
public:
    void note(int error, std::span<Connection* const> connections);

    /// Call this regularly, after a poll that found nothing. Reports a failure if an error stays unexplained.
    void check(Nanoseconds time, std::span<Connection* const> connections);

    /// For a connection that is about to be destroyed, since its peer has exited.
    void forget(const Connection& connection);

private:
    struct Suspect {
        Connection* connection;
        std::uint32_t sent; ///< At the time of the error.
    };

    bool is_explained_by_exit(std::span<Connection* const> connections);

    std::vector<Suspect> suspects_;
    std::unordered_set<const Connection*> blamed_for_exit_;
    int error_ = 0;
    Nanoseconds noted_at_ = 0;
    Nanoseconds explained_until_ = 0; ///< By the exit of a peer that has been forgotten.
};

} // namespace cohort::ofi
