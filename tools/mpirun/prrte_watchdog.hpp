/// A watchdog around prterun, which ends the job and corrects its status after a failure that no agent has reported.
///
/// It works around these faults of PRRTE 3.0.14, which show only on prterun's standard error (prrte_log.hpp):
/// - If a rank fails while others are still being started, prterun says nothing and lets those run. To see it, run
///   `prterun --host a,b,c sh -c '[ $PMIX_RANK != 0 ] && sleep 60'` on host a. The watchdog has them sent SIGALRM.
/// - When prterun loses a host, it prints "PRTE has lost communication with a remote daemon" and exits with status 0.
/// - If a cut link also carried prterun's own connection, it waits until the kernel gives up on that, which takes a
///   quarter of an hour with the default net.ipv4.tcp_retries2.
/// - prterun can hang in its exit if it ends a job during a direct modex, the fetch of a rank's address from another
///   host: PMIx 5.0.8 frees the request with the job, and uses it again for the reply. Only ranks that communicate
///   without MPI_Init need a direct modex, unless Cohort is linked with PMIx 6. A daemon can hang likewise; the
///   watchdog kills its ssh, but the daemon stays on its host.
/// - prterun can hang if a rank dies while it connects to PMIx.
///
/// The watchdog kills a prterun that hangs. It cannot see an abort by a rank whose standard error goes to a file. If it
/// kills prterun before that has named the signal that ended a rank, the status is 137.
#pragma once

#include <span>
#include <string>

namespace cohort::tools {

inline constexpr std::string_view watchdog_option = "--watch-prterun";
/// If this is set, what prterun leaves behind is not killed: it may be agents that are meant to outlast it.
inline constexpr const char* spare_orphans_variable = "MPIRUN_SPARE_ORPHANS";

/// The main function of `mpirun --watch-prterun COMMAND`. Returns the status that prterun should have had.
int watch_prterun(std::span<const std::string> command);

} // namespace cohort::tools
