/// The launcher interface over PMI (runtime/pmi_client.hpp).
///
/// PMI shows a value to the other ranks only after a barrier. So here, unlike under PMIx, publishing an address waits
/// until every rank has, and a rank can run only one MPI program.
#pragma once

#include "runtime/launcher.hpp"

namespace cohort {

/// Whether a PMI launcher has started this process, and not a rank of its job that has used MPI.
bool has_pmi_server();

/// Completes `job` from the server.
std::unique_ptr<Launcher> join_pmi_server(Job job);

/// Whether such a rank has started this process, which should then run alone.
bool is_nested_in_pmi_rank();

} // namespace cohort
