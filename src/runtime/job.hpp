/// The job that this process belongs to, as its launcher tells it through PMIx.
///
/// Joining is local: it waits for no other process. The connection then stays up until the process exits, since PMIx
/// cannot be relied on to start a second time. With no launcher, the job is this process alone and PMIx is not used.
#pragma once

#include "base/types.hpp"

#include <string>
#include <unordered_map>
#include <vector>

#include <sys/types.h>

namespace cohort {

class Job {
public:
    /// Joins on first use. Throws if the launcher cannot be joined.
    static Job& get() { return joined_ ? *joined_ : join(); }
    /// Null until `get` has succeeded.
    static Job* if_joined() { return joined_; }

    ProcessId self{0};
    int size = 1;
    int universe_size = 1;
    int app_number = 0;
    std::string name; ///< The PMIx namespace.
    std::string host_name;
    std::string initial_error_handler; ///< As the standard spells it in lower case.

    bool has_launcher = false;
    bool under_mpirun = false;       ///< Cohort's own, which reports errors on behalf of the ranks.
    std::string wait_states_address; ///< Of the memory in which the ranks tell that mpirun what they wait for.
    pid_t launcher = 0;              ///< The process that has started this host's ranks, if it is in sight.
    /// Whether this host has more ranks than processors for them, so that spinning only delays the others. It is this
    /// process's own opinion, and so must not select an algorithm: see Membership.
    bool oversubscribed = false;
    /// Whether mpirun has told every rank that the host is oversubscribed.
    bool oversubscribed_says_mpirun = false;

    /// Whether all that was opened has been finalized. Only then is the launcher told that this process ended well.
    bool finalized = true;

    int local_size() const { return spans_hosts() ? static_cast<int>(local_.size()) : size; }
    bool spans_hosts() const { return !local_.empty(); }
    /// The processes on this host, in order, if the job spans hosts.
    const std::vector<ProcessId>& local_processes() const { return local_; }
    /// Whether `process` is on this host. Known for every process from the start, contacted or not.
    bool is_local(ProcessId process) const;
    /// The lowest process on this host, which stands for the host where processes compare theirs.
    ProcessId first_local() const { return spans_hosts() ? local_.front() : ProcessId{0}; }
    /// A number for the host of `process`. Each process numbers the hosts in its own way.
    int host_of(ProcessId process);
    std::string host_name_of(ProcessId process) const;

private:
    Job() = default;
    static Job& join();
    void connect();

    static inline Job* joined_ = nullptr;

    std::vector<ProcessId> local_; ///< Sorted. Empty if that is everybody.
    std::unordered_map<ProcessId, int> hosts_;
    std::unordered_map<std::string, int> host_numbers_;
};

} // namespace cohort
