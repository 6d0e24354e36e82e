#include "engine/process_table.hpp"

#include "base/hash.hpp"
#include "base/ip_address.hpp"
#include "engine/engine.hpp"
#include "registry/counters.hpp"
#include "runtime/abort.hpp"

#include <algorithm>
#include <fstream>

namespace cohort {

ProcessTable::ProcessTable(const Launcher& launcher, FailureHandler& fail_operations, FailureHandler& policy)
    : launcher_(launcher), fail_operations_(fail_operations), policy_(policy) {
    add_job(own_job_, own_size_);
}

bool ProcessTable::overlaps_known_job(JobId job, int size) const {
    return std::ranges::any_of(jobs_, [&](const JobEntry& known) {
        const int distance = static_cast<int>(job) - static_cast<int>(known.id);
        return -size < distance && distance < known.size;
    });
}

/// A job that is known keeps its ids. A new one gets the first gap that is wide enough.
const ProcessTable::JobEntry& ProcessTable::add_job(JobId job, int size) {
    assert(size > 0 && size <= most_ranks);
    if (const auto known = std::ranges::find(jobs_, job, &JobEntry::id); known != jobs_.end() && known->size == size)
        return *known;
    if (overlaps_known_job(job, size))
        fail(MPI_ERR_OTHER, "two jobs have drawn the same ids by chance; start one of them again");
    int first = 0;
    auto next = jobs_.begin();
    for (; next != jobs_.end() && next->first - first < size; ++next)
        first = next->first + next->size;
    if (size > INT32_MAX - first)
        fail(MPI_ERR_OTHER, "a process can know of {} others at most", INT32_MAX);
    fast_connections.grow_to(first + size);
    peers_.grow_to(first + size);
    return *jobs_.insert(next, {job, first, size});
}

ProcessId ProcessTable::add(ProcessName name, int job_size, ForeignProcess description) {
    assert(name.job != own_job_ && name.rank >= 0 && name.rank < job_size);
    const ProcessId process{add_job(name.job, job_size).first + name.rank};
    set_host_key(process, description.host);
    foreign_ids_[name.global_id()] = process;
    foreign_[process] = std::move(description);
    counters.foreign_processes = std::ssize(foreign_);
    return process;
}

bool ProcessTable::try_remove(ProcessId process) {
    assert(foreign_.contains(process));
    if (const Peer* known = peers_[process]) {
        if (known->is_linked() || (engine().monitor && engine().monitor->suspects(process)) ||
            !engine().transports.try_disconnect(process))
            return false;
        std::erase(failed_, process);
        fast_connections[process] = nullptr;
        delete std::exchange(peers_[process], nullptr);
    }
    foreign_ids_.erase(name_of(process).global_id());
    host_keys_.erase(process);
    foreign_.erase(process);
    counters.foreign_processes = std::ssize(foreign_);
    const auto job = job_of(process);
    if (foreign_.lower_bound(ProcessId{job->first}) == foreign_.lower_bound(ProcessId{job->first + job->size}))
        jobs_.erase(job);
    return true;
}

std::vector<ProcessTable::JobEntry>::const_iterator ProcessTable::job_of(ProcessId process) const {
    const auto job = std::prev(std::ranges::upper_bound(jobs_, number(process), {}, &JobEntry::first));
    assert(number(process) - job->first < job->size);
    return job;
}

ProcessName ProcessTable::name_of_foreign(ProcessId process) const {
    const auto job = job_of(process);
    return {job->id, number(process) - job->first};
}

std::optional<ProcessId> ProcessTable::find_foreign(GlobalId process) const {
    const auto found = foreign_ids_.find(process);
    return found == foreign_ids_.end() ? std::nullopt : std::optional(found->second);
}

bool ProcessTable::has_foreign(const Group& group) const {
    if (foreign_.empty() || group.empty())
        return false;
    if (group.is_regular())
        return is_foreign(group[0]) || is_foreign(group[group.size() - 1]);
    for (int rank = 0; rank < group.size(); ++rank)
        if (is_foreign(group[rank]))
            return true;
    return false;
}

bool ProcessTable::is_local(ProcessId process) const {
    return is_foreign(process) ? host_keys_.at(process) == own_host_key() : launcher_.job.is_local(number(process));
}

/// It has the launcher's name for the host in it, so that keys never join ranks that the launcher keeps apart.
HostKey ProcessTable::own_host_key() const {
    static const HostKey key = [&] {
        std::string name = launcher_.host_name_of(launcher_.job.self()).value_or(launcher_.job.host_name);
        if (!IpAddress::parse(name))
            name = name.substr(0, name.find('.')); // Launchers differ in whether they keep the domain.
        std::string boot;
        std::ifstream("/proc/sys/kernel/random/boot_id") >> boot;
        return HostKey{hash_of(fmt::format("{} {} {}", name, boot, geteuid()))};
    }();
    return key;
}

bool ProcessTable::may_span_hosts(const Group& group) const {
    if (!has_foreign(group))
        return launcher_.job.spans_hosts();
    for (int rank = 1; rank < group.size(); ++rank)
        if (host_keys_.at(group[rank]) != host_keys_.at(group[0]))
            return true;
    return false;
}

std::uint64_t ProcessTable::launcher_host_of(ProcessId process) {
    if (const auto known = launcher_hosts_.find(process); known != launcher_hosts_.end())
        return known->second;
    const std::optional<std::string> host = launcher_.host_name_of(name_of(process));
    if (!host)
        fail(MPI_ERR_OTHER, "the launcher does not say which host rank {} is on", number(process));
    return launcher_hosts_[process] = hash_of(*host);
}

std::vector<int> ProcessTable::number_hosts(const Group& group) {
    const bool goes_by_keys = has_foreign(group);
    std::unordered_map<std::uint64_t, int> numbers;
    std::vector<int> hosts(group.size());
    for (int rank = 0; rank < group.size(); ++rank) {
        const std::uint64_t host =
            goes_by_keys ? static_cast<std::uint64_t>(host_keys_.at(group[rank])) : launcher_host_of(group[rank]);
        hosts[rank] = numbers.try_emplace(host, numbers.size()).first->second;
    }
    return hosts;
}

std::string ProcessTable::describe_host_of(ProcessId process) const {
    return is_foreign(process) ? foreign_.at(process).host_name : launcher_.describe_host_of(name_of(process));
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
    return wanted.state() != Peer::State::failed && !wanted.has_exited();
}

bool ProcessTable::is_watched_by_launcher(ProcessId process) const {
    return !is_foreign(process) && (!engine().monitor || engine().monitor->has_failure_log());
}

void ProcessTable::report_failure(ProcessId process, Error error) {
    if (engine().monitor)
        engine().monitor->suspect(process, std::move(error.message));
    else
        declare_failed(process, std::move(error));
}

void ProcessTable::declare_failed(ProcessId process, Error error) {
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
        failed.has_failed_ = true;
        failed_.push_back(failed.id);
        ++disruptions;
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
