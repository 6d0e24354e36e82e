/// Turns the snapshots of a job's ranks into its report: a screen of text, and the files of a directory.
#pragma once

#include <string>
#include <vector>

namespace cohort::profile {

/// Makes the directory. Throws an Error unless files can be written in it.
void prepare_directory(const std::string& directory);

struct Report {
    std::vector<std::string> lines; ///< For standard error, each after "cohort: ".
    bool has_failed = false;        ///< Whether they say that something could not be written.
};

/// Writes the files, unless `directory` is empty. `job_size` may be 0 if it is not known.
Report report_on(std::vector<std::string> snapshots, int job_size, const std::string& directory);

/// The main function of `mpirun --report-profile` (control/profile_record.hpp).
int report_on_input();

} // namespace cohort::profile
