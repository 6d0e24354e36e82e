/// Runs a job under PRRTE, by translating mpirun's options into prterun's.
#pragma once

#include "mpirun/job.hpp"

namespace cohort::tools {

/// The program through which PRRTE starts its daemons, in place of ssh.
inline constexpr const char* remote_shell_variable = "PRTE_MCA_plm_ssh_agent";

/// Returns the job's status.
int run_under_prterun(const std::string& prterun, Job job);

/// Whether a variable is one of a launcher's own.
bool describes_launch(const std::string& name);
/// Ranks get the whole environment, as they do on one machine, except variables about this host or this launch.
bool is_forwarded(const std::string& name);

} // namespace cohort::tools
