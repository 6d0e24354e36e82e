/// The PMIx keys and environment variables that only Cohort's mpirun and its ranks use.
#pragma once

namespace cohort::mpirun_keys {

/// Job-level key: whether its ranks outnumber the usable processors.
inline constexpr const char* oversubscribed = "cohort.oversubscribed";
/// Job-level key: the address of the wait-state table (control/wait_state.hpp).
inline constexpr const char* wait_states = "cohort.wait_states";

/// Published by a rank: the rank that it cannot go on without, which may have exited already.
inline constexpr const char* awaits = "cohort.awaits";
/// Published by a rank in MPI_Init. mpirun answers once every rank has.
inline constexpr const char* arrives = "cohort.arrives";

/// In the environment, since a rank must know it before it connects: the user that mpirun runs as.
inline constexpr const char* user_variable = "PMIX_COHORT_SERVER_UID";
/// In the environment of a rank that has an agent (control/agent.hpp): the name of the agent's socket, and in
/// hexadecimal the address of its wait-state table, which has an entry for this rank alone.
inline constexpr const char* agent_variable = "PMIX_COHORT_AGENT";
inline constexpr const char* wait_states_variable = "PMIX_COHORT_WAIT_STATES";
/// In the environment of a rank that is profiled: in hexadecimal, the address of its record
/// (control/profile_record.hpp).
inline constexpr const char* profile_variable = "PMIX_COHORT_PROFILE";
/// In the environment of an agent: how to reach mpirun. A rank has it only if its agent could not run or connect.
inline constexpr const char* contact_variable = "MPIRUN_CONTACT";
/// In the environment of a rank: how to reach the mpirun that starts the jobs which it spawns (control/spawn.hpp).
inline constexpr const char* spawner_variable = "MPIRUN_SPAWNER";
/// In the environment of a spawned rank: the port to which MPI_Init connects.
inline constexpr const char* parent_variable = "MPIRUN_PARENT_PORT";
/// Likewise: its job's id, which the root has chosen so that it differs from those that it knows.
inline constexpr const char* job_id_variable = "MPIRUN_JOB_ID";
/// Likewise: the index of its command in MPI_Comm_spawn_multiple. Commands with no ranks count, unlike for a launcher.
inline constexpr const char* app_number_variable = "MPIRUN_APPNUM";
/// In the environment of a spawned rank, or of any if the user sets it, as for MPICH: the value of MPI_UNIVERSE_SIZE.
inline constexpr const char* universe_size_variable = "MPIEXEC_UNIVERSE_SIZE";

/// On standard error, under a launcher that mpirun has handed over to: between a job's name and its status.
inline constexpr const char* ends_with_status = " ends with status ";

} // namespace cohort::mpirun_keys
