/// The profile as one screen of text, however large the job is.
#pragma once

#include "profile/job_profile.hpp"

namespace cohort::profile {

/// With "cohort: " before it, a line has at most 120 columns.
constexpr std::size_t screen_width = 112;
constexpr std::size_t screen_height = 38;

/// `job` has at least one rank's profile.
std::vector<std::string> screen_of(const JobProfile& job);

} // namespace cohort::profile
