/// The named sets of processes from which a session makes groups. They never change, and all sessions see the same.
#pragma once

#include "group/group.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cohort {

/// The sets that this process belongs to, the built-in ones first.
std::vector<std::string> own_process_sets();

struct ProcessSet {
    int number; ///< Its index among all the sets of the job, which is the same for every process.
    Group members;
};

/// Any set of the job, whether or not this process belongs to it.
std::optional<ProcessSet> find_process_set(std::string_view name);

/// An unknown name is an Error that lists the known ones.
Group members_of_set(std::string_view name);

} // namespace cohort
