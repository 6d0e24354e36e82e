#include "runtime/job.hpp"

#include "base/error.hpp"
#include "base/host_name.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "control/agent.hpp"
#include "control/ancestors.hpp"
#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "registry/settings.hpp"
#include "runtime/debugging.hpp"
#include "runtime/nesting.hpp"

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include <sched.h>
#include <stdio_ext.h>
#include <unistd.h>

namespace cohort {
namespace {

pid_t connected_process = 0;

/// A destructor runs after the program's exit handlers, which may still call MPI. A forked child has no connection.
[[gnu::destructor]] void leave_job() {
    if (connected_process == getpid() && Job::if_joined() && Job::if_joined()->finalized)
        PMIx_Finalize(nullptr, 0);
}

/// Running alone under a launcher that started several copies would make each of them rank 0 of a job of its own.
void refuse_foreign_launcher() {
    for (const char* variable : {"SLURM_STEP_NUM_TASKS", "PMI_SIZE"}) {
        const char* value = std::getenv(variable);
        if (value && std::strtol(value, nullptr, 10) > 1)
            fail(MPI_ERR_OTHER,
                 "this program was started as one of {} ranks ({} is set) by a launcher that offers no PMIx; start it "
                 "with Cohort's mpirun, with prterun or with 'srun --mpi=pmix'",
                 value, variable);
    }
}

/// The server would turn this process away without a word, and PMIx would wait for its answer for good.
void refuse_other_user() {
    const char* expected = std::getenv(mpirun_keys::user_variable);
    if (expected && expected != std::to_string(geteuid()))
        fail(MPI_ERR_OTHER, "this process runs as user {}, but mpirun as user {}, and PMIx needs them to be the same",
             geteuid(), expected);
}

/// Only the first call asks PMIx, which crashes when it is started again after a failure.
pmix_proc_t start_client() {
    static pmix_proc_t me{};
    static const pmix_status_t status = [] {
        constexpr int descriptors_of_pmix = 6;
        require_descriptors("start PMIx", descriptors_of_pmix);
        require_thread("PMIx's thread");
        const StartingLibraryThreads starting;
        return PMIx_Init(&me, nullptr, 0);
    }();
    if (status == PMIX_ERROR) // Another process has taken the room since the trial.
        fail_to_start("PMIx's thread");
    pmix::check(status, "reach the launcher that PMIX_NAMESPACE announces");
    return me;
}

/// The ranks of a failing job are killed, and what they have printed must not die with them. A program that has asked
/// for no buffer, or for a large one, keeps its choice.
void flush_output_by_line() {
    if (const std::size_t size = __fbufsize(stdout); __flbf(stdout) || size == 1 || size > BUFSIZ)
        return;
    // Without a new buffer, glibc changes the mode of a used stream only in part. It must outlast this library.
    static char* const buffer = static_cast<char*>(std::malloc(BUFSIZ));
    std::setvbuf(stdout, buffer, _IOLBF, BUFSIZ); // Flushes the old one.
}

/// Reads a list such as "0,1,5".
std::vector<ProcessId> parse_peers(std::string_view list) {
    std::vector<ProcessId> peers;
    for (const std::string& word : split_at(list, ","))
        if (const std::optional<int> rank = number_between(word, 0, INT_MAX))
            peers.push_back(ProcessId{*rank});
    std::ranges::sort(peers);
    return peers;
}

/// The ranks may each be bound to a part of what their launcher may use, so the launcher's share is what counts.
int processors_of(pid_t launcher) {
    cpu_set_t allowed;
    if (launcher == 0 || sched_getaffinity(launcher, sizeof allowed, &allowed) != 0)
        return static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
    return CPU_COUNT(&allowed);
}

} // namespace

Job& Job::join() {
    std::unique_ptr<Job> job(new Job);
    job->host_name = own_host_name();
    job->initial_error_handler = settings().initial_error_handler;
    if (!std::getenv("PMIX_NAMESPACE"))
        refuse_foreign_launcher();
    else if (!is_nested_in_rank())
        job->connect();
    job->oversubscribed = settings().oversubscribed.value_or(job->oversubscribed);

    watch_fatal_signals();
    if (job->self == ProcessId{0} && !job->under_mpirun)
        for (const std::string& warning : misspelt_settings())
            warn("{}", warning);
    joined_ = job.release();
    return *joined_;
}

void Job::connect() {
    refuse_other_user();
    mark_as_rank();
    const pmix_proc_t me = start_client();
    connected_process = getpid();
    has_launcher = true;
    name = me.nspace;
    self = ProcessId{static_cast<int>(me.rank)};

    const pmix_proc_t everybody = pmix::name_of(name, PMIX_RANK_WILDCARD);
    size = pmix::as_number(pmix::get(everybody, PMIX_JOB_SIZE)).value_or(0);
    if (number(self) >= size)
        fail(MPI_ERR_OTHER, "the launcher made this process rank {} of a job of {}", number(self), size);
    universe_size = std::max(size, pmix::as_number(pmix::told(everybody, PMIX_UNIV_SIZE)).value_or(0));
    app_number = pmix::as_number(pmix::told(me, PMIX_APPNUM)).value_or(0);

    if (pmix::as_number(pmix::told(everybody, PMIX_LOCAL_SIZE)) != size) {
        local_ = parse_peers(pmix::as_text(pmix::get(everybody, PMIX_LOCAL_PEERS)).value_or(""));
        if (!std::ranges::binary_search(local_, self))
            fail(MPI_ERR_OTHER, "the launcher does not say which ranks share a host with rank {}", number(self));
        if (std::ssize(local_) == size)
            local_.clear();
    }

    launcher = find_launcher(name);
    const std::optional<int> mpiruns_word = pmix::as_number(pmix::told(everybody, mpirun_keys::oversubscribed));
    under_mpirun = mpiruns_word.has_value();
    if (under_mpirun)
        flush_output_by_line();
    oversubscribed_says_mpirun = mpiruns_word.value_or(0) != 0;
    oversubscribed = under_mpirun ? oversubscribed_says_mpirun : local_size() > processors_of(launcher);
    if (const pmix::Value wait_states = pmix::told(everybody, mpirun_keys::wait_states);
        wait_states && wait_states->type == PMIX_BYTE_OBJECT)
        wait_states_address.assign(wait_states->data.bo.bytes, wait_states->data.bo.size);

    if (!under_mpirun && connect_to_agent()) {
        flush_output_by_line();
        if (const char* wait_states = std::getenv(mpirun_keys::wait_states_variable))
            wait_states_address = from_hexadecimal(wait_states);
    }
}

bool Job::is_local(ProcessId process) const {
    return !spans_hosts() || std::ranges::binary_search(local_, process);
}

int Job::host_of(ProcessId process) {
    if (!spans_hosts())
        return 0;
    if (const auto known = hosts_.find(process); known != hosts_.end())
        return known->second;
    // By name, since PRRTE tells a process no PMIX_NODEID but its own.
    const std::optional<std::string> host =
        pmix::as_text(pmix::get(pmix::name_of(name, number(process)), PMIX_HOSTNAME));
    if (!host)
        fail(MPI_ERR_OTHER, "the launcher does not say which host rank {} is on", number(process));
    return hosts_[process] = host_numbers_.try_emplace(*host, host_numbers_.size()).first->second;
}

std::string Job::host_name_of(ProcessId process) const {
    if (is_local(process))
        return host_name;
    return pmix::as_text(pmix::get(pmix::name_of(name, number(process)), PMIX_HOSTNAME)).value_or("an unknown host");
}

} // namespace cohort
