/// Two-phase I/O: the ranks exchange their data with a few aggregators, which access the file in long runs.
///
/// The aggregators own disjoint file domains and write only the bytes that some rank has sent, so they need no locks.
/// An aggregator holds under three windows of data at a time, and any rank at most its own data for one round. The
/// lists of runs for that round come on top.
#pragma once

#include "io/access.hpp"
#include "io/exchange.hpp"

namespace cohort::io {

/// Whether the hints and the outlines call for it. All ranks get the same answer.
bool needs_two_phases(const Exchange& exchange);

/// An error on one rank is thrown on all. The arguments must outlive the task.
Task two_phase(File& file, Access& access, const Exchange& exchange);

} // namespace cohort::io
