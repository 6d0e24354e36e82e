/// The job that this process was started in, as its launcher describes it (runtime/launcher.hpp).
#pragma once

#include "base/types.hpp"

#include <algorithm>
#include <string>
#include <vector>

#include <sys/types.h>

namespace cohort {

struct Job {
    ProcessName self() const { return {id, rank}; }

    bool spans_hosts() const { return !local_ranks.empty(); }
    int local_size() const { return spans_hosts() ? static_cast<int>(local_ranks.size()) : size; }
    bool is_local(int other_rank) const {
        return !spans_hosts() || std::ranges::binary_search(local_ranks, other_rank);
    }
    /// The lowest rank on this host, which stands for the host where processes compare theirs.
    int first_local_rank() const { return spans_hosts() ? local_ranks.front() : 0; }

    std::string name; ///< The PMIx namespace. Empty for a singleton.
    JobId id{};
    int rank = 0; ///< This process's.
    int size = 1;
    int universe_size = 1;
    int app_number = 0;
    std::string host_name;
    std::vector<int> local_ranks;      ///< Those on this host, in order. Empty if that is all of them.
    std::string initial_error_handler; ///< As the standard spells it in lower case.
    std::string parent_port;           ///< Empty unless the job has been spawned.

    bool is_singleton = true;
    bool under_mpirun = false; ///< Whether Cohort's mpirun is the PMIx server, and prints the ranks' errors.
    pid_t launcher_pid = 0;    ///< What has started this host's ranks, or 0 if that is outside the PID namespace.

    int processors = 1; ///< Those that the launcher may use on this host.
    /// Whether this host has more ranks than processors for them, so that spinning only delays the others. Other
    /// processes may judge differently, so it must not select an algorithm: see Membership.
    bool oversubscribed = false;
    /// Whether the launcher has told every rank on this host so.
    bool oversubscribed_for_all = false;
};

/// One of the programs on the launcher's command line. They take consecutive ranks, in their order.
struct Program {
    int first_rank;
    int size;
    std::vector<std::string> process_sets;
};

} // namespace cohort
