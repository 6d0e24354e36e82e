/// What a profile says in plain words. A finding is made only if it concerns a good part of the job's time.
#pragma once

#include "profile/job_profile.hpp"

namespace cohort::profile {

struct Finding {
    std::string_view kind; ///< A name for programs, which profile.json keeps from release to release.
    std::string text;      ///< Fit for a terminal.
};

/// At most one of each kind.
std::vector<Finding> findings_of(const JobProfile& job);

/// What the figures lack: ranks that left no profile or were cut short, and what was not counted.
std::vector<std::string> caveats_of(const JobProfile& job);

/// What the trace lacks. Empty if it is whole.
std::string dropped_text(const JobProfile& job);

} // namespace cohort::profile
