/// Send errors that name no operation. A provider reports the loss of an injected frame in this way.
///
/// Such an error does not say which link it concerns. Each that has unconfirmed packets is a suspect, until those are
/// confirmed. A peer that has finalized explains the loss of what was sent to it, and one error more, since its exit
/// breaks its connection.
#pragma once

#include "transport/ofi/link.hpp"

#include <span>
#include <unordered_set>
#include <vector>

namespace cohort::ofi {

class LostFrames {
public:
    void note(int error, std::span<Link* const> links);

    /// Call this regularly, but only after a poll that found nothing. Throws if an error stays unexplained.
    void watch(Nanoseconds time, std::span<Link* const> links);

private:
    struct Suspect {
        const Link* link;
        std::uint32_t sent; ///< At the time of the error.
    };

    bool is_explained_by_exit(std::span<Link* const> links);

    std::vector<Suspect> suspects_;
    std::unordered_set<const Link*> blamed_for_exit_;
    int error_ = 0;
    Nanoseconds noted_at_ = 0;
};

} // namespace cohort::ofi
