/// Distinguishes a rank from an MPI program that the rank has started, as with system(3).
///
/// Such a program inherits the launcher's variables, but the rank's place in the job is taken. It runs as a singleton.
#pragma once

namespace cohort {

/// Whether a process that this one descends from has joined the job as the rank that the environment names.
bool is_nested_in_rank();

/// Marks this process as that rank for its descendants, until it exits or execs.
void mark_as_rank();

} // namespace cohort
