/// The process table: an id for each process that this one knows of, and a Peer for each that it has talked to.
///
/// An id means something only here; what is told to other processes is a ProcessName, or in a packet a GlobalId. This
/// process's own job comes first, so there an id is a world rank. Each other job gets a range of ids when one of its
/// processes is introduced, and gives it back when the last is forgotten (comm/other_jobs.hpp).
#pragma once

#include "base/pointer_table.hpp"
#include "engine/peer.hpp"
#include "group/group.hpp"

#include <map>
#include <span>
#include <unordered_map>

namespace cohort {

/// Is told once of each peer that has failed. It runs as a progress source does (progress/source.hpp).
using FailureHandler = void(ProcessId process, const Error& error);

/// What a process of another job has said of itself.
struct ForeignProcess {
    HostKey host;
    std::string host_name;
    std::string address;
    std::string incarnation; ///< Tells apart the programs that run one after another as the same rank.
};

class ProcessTable final : public ProcessDirectory, private PendingWork {
public:
    /// Starts with the launcher's job. After a peer's failure, `fail_operations` is called, and then `policy`.
    ProcessTable(const Launcher& launcher, FailureHandler& fail_operations, FailureHandler& policy);

    /// Adds a process of another job, or brings its entry up to date. Throws if that job's global ids are taken.
    ProcessId add(ProcessName name, int job_size, ForeignProcess description);
    bool overlaps_known_job(JobId job, int size) const;
    /// Forgets a foreign process, to which nothing may refer any more, unless a transport is not done with it.
    bool try_remove(ProcessId process);
    const std::map<ProcessId, ForeignProcess>& foreign() const { return foreign_; }

    /// Ids are below this.
    int size() const { return peers_.size(); }
    ProcessName name_of(ProcessId process) const override {
        return is_foreign(process) ? name_of_foreign(process) : ProcessName{own_job_, number(process)};
    }
    std::optional<ProcessId> find(GlobalId process) const override {
        const unsigned rank = static_cast<unsigned>(process) - static_cast<unsigned>(own_job_);
        return rank < static_cast<unsigned>(own_size_) ? ProcessId{static_cast<int>(rank)} : find_foreign(process);
    }
    /// Throws if the process is unknown.
    ProcessId id_of(GlobalId process) const {
        const std::optional<ProcessId> found = find(process);
        if (!found) [[unlikely]]
            fail(MPI_ERR_OTHER, "another process has named one that is unknown here");
        return *found;
    }
    bool is_foreign(ProcessId process) const override { return number(process) >= own_size_; }
    bool has_foreign(const Group& group) const;

    // Locality is known without a connection. Within this job it comes from the launcher. A group with foreign members
    // goes by host keys, so its members must have exchanged theirs.

    bool is_local(ProcessId process) const override;
    HostKey own_host_key() const;
    void set_host_key(ProcessId process, HostKey key) { host_keys_[process] = key; }
    /// The same for all members. It may be true of a group on one host.
    bool may_span_hosts(const Group& group) const;
    /// The host of each member, numbered in the order of their first members.
    std::vector<int> number_hosts(const Group& group);
    /// The host's name for an error message.
    std::string describe_host_of(ProcessId process) const;

    /// Null for a process that has never been talked to.
    Peer* find_peer(ProcessId process) const { return peers_[process]; }
    Peer& peer(ProcessId process) {
        Peer* known = peers_[process];
        return known ? *known : add_peer(process);
    }

    bool request_connection(ProcessId process) override;
    bool is_watched_by_launcher(ProcessId process) const override;
    bool has_failed(ProcessId process) const override { return peers_[process] && peers_[process]->has_failed(); }

    /// In a job that tolerates faults this only raises a suspicion (engine/process_monitor.hpp).
    void report_failure(ProcessId process, Error error) override;

    /// Stops all sending to the peer. The rest is left to `handle_failures`, since the caller may be in the middle of
    /// an operation. Until then no operation sees the failure, so none can return it before the policy has been told.
    void declare_failed(ProcessId process, Error error);

    /// Progress calls this. Returns whether any failure had been reported.
    bool handle_failures();
    /// Those whose failure has been handled, in that order.
    std::span<const ProcessId> failed() const { return failed_; }

    /// Null unless a short message may go straight to that process. Peer sets an entry, and a failure clears it.
    PointerTable<FastConnection> fast_connections;
    /// For when `is_tracing` has changed.
    void update_fast_paths();

private:
    struct JobEntry {
        JobId id;
        int first; ///< The id of its rank 0.
        int size;
    };

    const JobEntry& add_job(JobId job, int size);
    std::vector<JobEntry>::const_iterator job_of(ProcessId process) const;
    ProcessName name_of_foreign(ProcessId process) const;
    std::optional<ProcessId> find_foreign(GlobalId process) const;
    std::uint64_t launcher_host_of(ProcessId process);
    Peer& add_peer(ProcessId process);
    bool retry() override { return handle_failures(); }
    bool has_work() const override { return !newly_failed_.empty(); }

    const Launcher& launcher_;
    const JobId own_job_ = launcher_.job.id;
    const int own_size_ = launcher_.job.size;
    FailureHandler& fail_operations_;
    FailureHandler& policy_;
    std::vector<JobEntry> jobs_; ///< In the order of their `first`.
    PointerTable<Peer> peers_;
    List<Peer, Peer> newly_failed_;
    std::vector<ProcessId> failed_;
    std::map<ProcessId, ForeignProcess> foreign_;
    std::unordered_map<GlobalId, ProcessId> foreign_ids_;
    std::unordered_map<ProcessId, HostKey> host_keys_;
    std::unordered_map<ProcessId, std::uint64_t> launcher_hosts_; ///< Hashes of their hosts' names.
};

} // namespace cohort
