/// New groups from old ones, as the MPI_Group_* calls define them.
///
/// When the operands and the result are regular and the ranges are few, nothing visits the members: time is
/// logarithmic and memory constant. Otherwise time is about linear. A rank that is out of range or named twice is an
/// Error.
#pragma once

#include "group/group.hpp"

#include <span>

namespace cohort {

/// The standard's triplet: `last` is a bound, which the stride need not hit.
struct RankRange {
    int first;
    int last;
    int stride;
};

Group include(const Group& group, std::span<const int> ranks);
Group include(const Group& group, std::span<const RankRange> ranges);
Group exclude(const Group& group, std::span<const int> ranks);
Group exclude(const Group& group, std::span<const RankRange> ranges);

/// These keep the order of `first`; a union continues with the rest of `second`.
Group union_of(const Group& first, const Group& second);
Group intersection(const Group& first, const Group& second);
Group difference(const Group& first, const Group& second);

/// MPI_IDENT, MPI_SIMILAR or MPI_UNEQUAL.
int compare(const Group& first, const Group& second);

/// The rank in `to` of the process that has `rank` in `from`, or MPI_UNDEFINED. MPI_PROC_NULL stays what it is.
int translate(const Group& from, int rank, const Group& to);

} // namespace cohort
