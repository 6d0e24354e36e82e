/// The programs on the launcher's command line, and the process sets that each was put in.
///
/// The launcher hands all of this over at the start, so reading it waits for nobody.
#pragma once

#include "base/types.hpp"

#include <string>
#include <vector>

namespace cohort {

/// The programs take consecutive process ids, in their order.
struct Program {
    ProcessId first;
    int size;
    std::vector<std::string> process_sets;
};

/// Empty if there is no launcher, or if it does not describe them.
const std::vector<Program>& launched_programs();

} // namespace cohort
