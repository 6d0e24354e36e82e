/// The process table: an id for each process that this one knows of, and a Peer for each that it has talked to.
///
/// It grows by a job at a time, and an id stays valid for good. An id means something only here; what is told to other
/// processes is a ProcessName. This process's own job comes first, so within that job an id is a world rank everywhere,
/// which is why a packet's header can name its sender by id.
#pragma once

#include "base/pointer_table.hpp"
#include "engine/peer.hpp"
#include "group/group.hpp"

#include <unordered_map>

namespace cohort {

/// Is told once of each peer that has failed. It runs as a progress source does (progress/source.hpp).
using FailureHandler = void(ProcessId process, const Error& error);

class ProcessTable final : public ProcessDirectory, private PendingWork {
public:
    /// Starts with the launcher's job. After a peer's failure, `fail_operations` is called, and then `policy`.
    ProcessTable(const Launcher& launcher, FailureHandler& fail_operations, FailureHandler& policy);

    /// Gives ids to the ranks of a job, and returns them in order. Takes no memory for a rank until it is talked to.
    Group add_job(JobId job, int size);

    int size() const override { return peers_.size(); }
    ProcessName name_of(ProcessId process) const;
    /// Throws if its job has not been added.
    ProcessId id_of(ProcessName name) const;

    /// Locality comes from the launcher, and so is known without a connection.
    bool is_local(ProcessId process) const override { return launcher_.is_local(name_of(process)); }
    /// A number that is the same for the processes of one host, and means nothing to other processes.
    int host_of(ProcessId process);

    Peer& peer(ProcessId process) {
        Peer* known = peers_[process];
        return known ? *known : add_peer(process);
    }

    bool request_connection(ProcessId process) override;
    /// Stops all sending to the peer. The rest is left to `handle_failures`, since the caller may be in the middle of
    /// an operation. Until then no operation sees the failure, so none can return it before the policy has been told.
    void report_failure(ProcessId process, Error error) override;
    /// Progress calls this. Returns whether any failure had been reported.
    bool handle_failures();
    bool has_failures() const { return has_failures_; }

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

    Peer& add_peer(ProcessId process);
    bool retry() override { return handle_failures(); }
    bool has_work() const override { return !newly_failed_.empty(); }

    const Launcher& launcher_;
    FailureHandler& fail_operations_;
    FailureHandler& policy_;
    std::vector<JobEntry> jobs_; ///< In the order of their ids.
    PointerTable<Peer> peers_;
    List<Peer, Peer> newly_failed_;
    bool has_failures_ = false;
    std::unordered_map<ProcessId, int> hosts_;
    std::unordered_map<std::string, int> host_numbers_;
};

} // namespace cohort
