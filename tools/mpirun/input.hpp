/// Forwards standard input to ranks on other hosts, or to several ranks.
#pragma once

#include "base/descriptor.hpp"
#include "mpirun/job.hpp"

namespace cohort::tools {

/// Copies on a thread of its own until either side ends, and then closes both. It reads no faster than it can write.
void forward_input(Descriptor source, Descriptor destination);
/// The same to several, at the pace of the slowest, until the last has ended.
void forward_input(Descriptor source, std::vector<Descriptor> destinations);

/// Fails if the input is for a rank that the job lacks.
void check_input_ranks(const Job& job);

/// In the environment of an agent, unless the input is for rank 0 alone: the text of the job's InputRanks.
inline constexpr const char* input_ranks_variable = "MPIRUN_INPUT_RANKS";

} // namespace cohort::tools
