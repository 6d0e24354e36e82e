/// The values of --map-by, --bind-to and --rank-by, in Open MPI's and MPICH's forms.
#pragma once

#include "mpirun/job.hpp"

#include <string_view>

namespace cohort::tools {

void parse_map_by(std::string_view text, Mapping& mapping);
void parse_bind_to(std::string_view text, Mapping& mapping);
void parse_rank_by(std::string_view text, Mapping& mapping);

/// What `parse_map_by` reads as this mapping within a host. So does PRRTE, unless the mapping has a width.
std::string map_by_text(const Mapping& mapping);

/// All that decides the binding within a host, for an agent, and back.
std::string binding_text(const Mapping& mapping);
Mapping parse_binding(std::string_view text);

} // namespace cohort::tools
