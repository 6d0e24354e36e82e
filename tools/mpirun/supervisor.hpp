/// mpirun's event loop: starts the ranks, local or remote, handles signals and failures, and drains the output.
#pragma once

#include "mpirun/job.hpp"
#include "mpirun/outcome.hpp"
#include "mpirun/output.hpp"
#include "mpirun/processes.hpp"
#include "mpirun/ranks.hpp"

namespace cohort::tools {

using RanksFactory = std::function<std::unique_ptr<Ranks>(Output&, Outcome&)>;

/// Returns the job's status. The ranks get SIGUSR1, SIGUSR2 and the `extra_signals` whenever mpirun does.
int supervise(const Job& job, const InheritedState& inherited, std::initializer_list<int> extra_signals,
              const RanksFactory& make_ranks);

} // namespace cohort::tools
