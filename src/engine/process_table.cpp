#include "engine/process_table.hpp"

#include "runtime/abort.hpp"

#include <algorithm>
#include <climits>

namespace cohort {

ProcessTable::ProcessTable(const Launcher& launcher, FailureHandler& fail_operations, FailureHandler& policy)
    : launcher_(launcher), fail_operations_(fail_operations), policy_(policy) {
    add_job(launcher.job.id, launcher.job.size);
}

Group ProcessTable::add_job(JobId job, int size) {
    assert(size > 0 && std::ranges::count(jobs_, job, &JobEntry::id) == 0);
    const int first = this->size();
    if (size > INT_MAX - first)
        fail(MPI_ERR_OTHER, "a process can know of {} others at most", INT_MAX);
    jobs_.reserve(jobs_.size() + 1); // So that nothing can fail once `size()` has grown.
    fast_connections.grow_to(first + size);
    peers_.grow_to(first + size);
    jobs_.push_back({job, first, size});
    return Group::range(ProcessId{first}, size);
}

ProcessName ProcessTable::name_of(ProcessId process) const {
    assert(number(process) >= 0 && number(process) < size());
    const JobEntry& job = *std::prev(std::ranges::upper_bound(jobs_, number(process), {}, &JobEntry::first));
    return {job.id, number(process) - job.first};
}

ProcessId ProcessTable::id_of(ProcessName name) const {
    const auto job = std::ranges::find(jobs_, name.job, &JobEntry::id);
    if (job == jobs_.end() || name.rank < 0 || name.rank >= job->size)
        fail(MPI_ERR_OTHER, "another process has named rank {} of a job that is unknown here", name.rank);
    return ProcessId{job->first + name.rank};
}

int ProcessTable::host_of(ProcessId process) {
    if (const auto known = hosts_.find(process); known != hosts_.end())
        return known->second;
    const ProcessName name = name_of(process);
    const std::optional<std::string> host = launcher_.host_name_of(name);
    if (!host)
        fail(MPI_ERR_OTHER, "the launcher does not say which host rank {} is on", name.rank);
    return hosts_[process] = host_numbers_.try_emplace(*host, host_numbers_.size()).first->second;
}

void ProcessTable::update_fast_paths() {
    for (int process = 0; process < size(); ++process)
        if (const Peer* known = peers_[ProcessId{process}])
            known->update_fast_path();
}

Peer& ProcessTable::add_peer(ProcessId process) {
    return *(peers_[process] = new Peer(process));
}

bool ProcessTable::request_connection(ProcessId process) {
    Peer& wanted = peer(process);
    wanted.connection(/*is_urgent=*/false);
    return wanted.state() != Peer::State::failed;
}

void ProcessTable::report_failure(ProcessId process, Error error) {
    Peer& failed = peer(process);
    if (failed.error_)
        return;
    failed.error_ = std::make_unique<Error>(std::move(error));
    failed.connection_ = nullptr;
    failed.lookup_.reset();
    fast_connections[process] = nullptr;
    newly_failed_.push_back(failed);
    schedule();
}

bool ProcessTable::handle_failures() try {
    const bool any = has_work();
    while (has_work()) {
        Peer& failed = newly_failed_.pop_front();
        has_failures_ = failed.has_failed_ = true;
        if (Connection* connection = failed.made_.connection)
            connection->close(failed.error());
        fail_operations_(failed.id, failed.error());
        policy_(failed.id, failed.error());
    }
    return any;
} catch (const std::exception&) {
    abort_job_over_exception();
}

} // namespace cohort
