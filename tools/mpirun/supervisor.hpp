/// Sees a job through, from the first process to the last line of output, wherever its ranks run.
#pragma once

#include "mpirun/job.hpp"
#include "mpirun/outcome.hpp"
#include "mpirun/output.hpp"
#include "mpirun/ranks.hpp"

namespace cohort::tools {

using RanksFactory = std::function<std::unique_ptr<Ranks>(Output&, Outcome&)>;

/// Returns the job's status. The ranks get SIGUSR1, SIGUSR2 and the `further_signals` whenever mpirun does.
int supervise(const Job& job, std::initializer_list<int> further_signals, const RanksFactory& make_ranks);

} // namespace cohort::tools
