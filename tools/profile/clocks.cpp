#include "profile/clocks.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>

namespace cohort::profile {
namespace {

/// Decades. With this and the bounds of Snapshot::parse, no sum or difference of times overflows.
constexpr Nanoseconds largest_shift = forever / 16;

bool has_samples(const Summary* rank) {
    return rank->clock_samples[0].own != 0 || rank->clock_samples[1].own != 0;
}

RankClock sampled_clock(const Summary& rank) {
    auto [first, last] = rank.clock_samples;
    return {RankClock::Basis::samples, {first.own != 0 ? first : last, last.own != 0 ? last : first}};
}

/// What turns a time of `rank` into one of `other`, if their real-time clocks agree.
Nanoseconds shift_between(const Summary& rank, const Summary& other) {
    return std::clamp(rank.to_real_time - other.to_real_time, -largest_shift, largest_shift);
}

} // namespace

Nanoseconds RankClock::aligned(Nanoseconds own) const {
    own += shift;
    const auto [first, last] = samples;
    Nanoseconds offset = first.reference - first.own;
    if (last.own > first.own) {
        const double progress = static_cast<double>(own - first.own) / static_cast<double>(last.own - first.own);
        const auto drift = static_cast<double>(last.reference - last.own - offset);
        offset += static_cast<Nanoseconds>(drift * std::clamp(progress, 0.0, 1.0));
    }
    return std::clamp(own + offset, -forever / 4, forever / 4);
}

std::vector<RankClock> align_clocks(std::span<const Summary* const> ranks) {
    if (ranks.empty())
        return {};
    const auto sampled = std::ranges::find_if(ranks, has_samples);
    const Summary& anchor = ranks.front()->rank == 0 || sampled == ranks.end() ? *ranks.front() : **sampled;
    std::map<std::string_view, const Summary*> leaders{{anchor.host.data(), &anchor}};
    for (const Summary* rank : ranks)
        if (has_samples(rank))
            leaders.emplace(rank->host.data(), rank);

    std::vector<RankClock> clocks;
    for (const Summary* rank : ranks) {
        const Summary* leader = leaders.emplace(rank->host.data(), rank).first->second;
        // Ranks of one host have one clock, unless they are in different time namespaces.
        if (has_samples(rank) || std::abs(shift_between(*rank, *leader)) > second)
            leader = rank;
        if (has_samples(leader)) {
            clocks.push_back(sampled_clock(*leader));
            continue;
        }
        RankClock& clock = clocks.emplace_back(has_samples(&anchor) ? sampled_clock(anchor) : RankClock());
        clock.basis = leader == &anchor ? RankClock::Basis::same_clock : RankClock::Basis::real_time;
        clock.shift = shift_between(*leader, anchor);
    }
    return clocks;
}

} // namespace cohort::profile
