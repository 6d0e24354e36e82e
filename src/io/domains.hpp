/// Who accesses which part of the file in two-phase I/O.
#pragma once

#include "coll/membership.hpp"
#include "io/hints.hpp"
#include "io/storage.hpp"

#include <algorithm>
#include <vector>

namespace cohort::io {

/// The ranks that access the file, in ascending order. Each host gets one before any gets another.
std::vector<int> choose_aggregators(const Membership& members, const Hints& hints);

/// The range of one collective access, cut into a file domain for each aggregator in turn. An aggregator goes through
/// its domain a window at a time, one in each round. Domains begin at stripe boundaries, and so do windows unless the
/// buffer is smaller than a stripe.
class Domains {
public:
    Domains(Range accessed, int aggregators, const Hints& hints);

    /// The index of the aggregator whose domain has this offset.
    int owner_of(Count offset) const { return static_cast<int>((offset - range_.begin) / domain_bytes_); }
    Count round_of(Count offset) const { return (offset - range_.begin) % domain_bytes_ / window_bytes_; }

    // Both may be empty.
    Range domain(int aggregator) const {
        const Count begin = range_.begin + aggregator * domain_bytes_;
        return {begin, std::min(begin + domain_bytes_, range_.end)};
    }
    Range window(int aggregator, Count round) const {
        const Range whole = domain(aggregator);
        const Count begin = whole.begin + round * window_bytes_;
        return {begin, std::min(begin + window_bytes_, whole.end)};
    }

private:
    Range range_;
    Count domain_bytes_;
    Count window_bytes_;
};

} // namespace cohort::io
