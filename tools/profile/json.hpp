/// The profile's stored forms, which docs/analysis.md describes. They are written piece by piece, in little memory.
///
/// All of it is ASCII and has no '<', so it can stand in a script element. Invalid UTF-8 in a name becomes U+FFFD.
#pragma once

#include "profile/job_profile.hpp"

namespace cohort::profile {

using Sink = std::function<void(std::string_view bytes)>;

/// Later releases may add members to profile.json, but must change this if they remove or redefine one.
constexpr int format_version = 1;

void write_profile_json(const JobProfile& job, const Sink& out);
/// In Chrome's trace event format.
void write_trace_json(const JobProfile& job, const Sink& out);
/// The page's compact form of the trace: for each thread its rank, its number, and four numbers for each call.
void write_lanes_json(const JobProfile& job, const Sink& out);

} // namespace cohort::profile
