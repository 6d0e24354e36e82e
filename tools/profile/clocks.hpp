/// Relates the ranks' monotonic clocks, which on different hosts have different origins and run at different rates.
#pragma once

#include "control/profile_record.hpp"

#include <span>
#include <vector>

namespace cohort::profile {

/// Turns one rank's times into those of the job's reference clock, which is rank 0's if that has left a profile.
struct RankClock {
    enum class Basis { same_clock, samples, real_time };

    /// The offset moves evenly from the first sample to the second. Beyond them it stays as it is, since a rate that
    /// was measured over a short time is mostly noise.
    Nanoseconds aligned(Nanoseconds own) const;

    Basis basis = Basis::same_clock;
    std::array<ClockSample, 2> samples = {};
    Nanoseconds shift = 0; ///< Added first.
};

/// One for each of `ranks`, which are in order.
std::vector<RankClock> align_clocks(std::span<const Summary* const> ranks);

} // namespace cohort::profile
