/// Makes --profile, --profile-dir and --check hold for the whole job, however they were asked for.
#pragma once

#include "mpirun/job.hpp"
#include "registry/settings.hpp"

namespace cohort::tools {

/// Adds what one program's settings ask for. The first directory wins.
void add_analysis(Analysis& analysis, const Settings& settings);

/// Gives every program the job's settings, since ranks that differ in them could not work together. Makes the profile's
/// directory, and throws an Error if files cannot be written there.
void settle_analysis(Job& job);

/// What a deadlock's report must add under --check.
inline constexpr const char* deadlock_under_check =
    "--check buffers no send and synchronizes every collective: a program that is stuck only so relies on buffering";

} // namespace cohort::tools
