/// index.html: the files of page/, which the build has joined, with the profile's data inside.
#pragma once

#include "profile/json.hpp"

namespace cohort::profile {

void write_page(const JobProfile& job, const Sink& out);

} // namespace cohort::profile
