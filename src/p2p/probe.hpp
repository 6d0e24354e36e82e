/// The wait of a blocking probe.
#pragma once

#include "p2p/matching.hpp"

namespace cohort {

/// The oldest unexpected message that matches, once there is one. It stays in its queue. Throws if the sender fails.
UnexpectedMessage& wait_for_unexpected(MatchingContext& matching, const Pattern& pattern);

} // namespace cohort
