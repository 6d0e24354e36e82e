#include "runtime/pmix_launcher.hpp"

#include "base/error.hpp"
#include "base/hash.hpp"
#include "base/resources.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "control/agent.hpp"
#include "control/ancestors.hpp"
#include "control/mpirun_keys.hpp"
#include "control/pmix.hpp"
#include "registry/settings.hpp"
#include "runtime/debugging.hpp"
#include "runtime/lifeline.hpp"
#include "runtime/nesting.hpp"
#include "runtime/pmix_exchange.hpp"
#include "runtime/wait_states.hpp"

#include <fmt/format.h> // Clang cannot link to the format_to of a libfmt that GCC has built.

#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cstdio>
#include <cstdlib>

#include <stdio_ext.h>
#include <unistd.h>

namespace cohort {
namespace {

pid_t connected_process = 0;
bool is_finalized = true;

/// A destructor runs after the program's exit handlers, which may still call MPI. A forked child has no connection.
[[gnu::destructor]] void finalize_pmix() {
    if (connected_process == getpid() && is_finalized)
        PMIx_Finalize(nullptr, 0);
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
    if (status == PMIX_ERROR) // Another process has used up the limit since require_thread.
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
std::vector<int> parse_ranks(std::string_view list) {
    std::vector<int> peers;
    for (const std::string& word : split_at(list, ","))
        if (const std::optional<int> rank = number_between(word, 0, INT_MAX))
            peers.push_back(*rank);
    std::ranges::sort(peers);
    return peers;
}

void read_ranks(const pmix_proc_t& me, Job& job) {
    job.is_singleton = false;
    job.name = me.nspace;
    job.id = job_id_from(hash_of(job.name));
    job.rank = static_cast<int>(me.rank);

    const pmix_proc_t whole_job = pmix::name_of(job.name, PMIX_RANK_WILDCARD);
    job.size = pmix::as_number(pmix::get(whole_job, PMIX_JOB_SIZE)).value_or(0);
    if (job.rank >= job.size)
        fail(MPI_ERR_OTHER, "the launcher made this process rank {} of a job of {}", job.rank, job.size);
    if (job.size > most_ranks)
        fail(MPI_ERR_OTHER, "the job has {} ranks, but the limit is {}", job.size, most_ranks);
    if (job.universe_size == 0)
        job.universe_size = pmix::as_number(pmix::get_cached(whole_job, PMIX_UNIV_SIZE)).value_or(0);
    job.universe_size = std::max(job.size, job.universe_size);
    job.app_number = pmix::as_number(pmix::get_cached(me, PMIX_APPNUM)).value_or(0);
    if (const char* port = std::getenv(mpirun_keys::parent_variable)) {
        job.parent_port = port;
        const auto number_in = [](const char* name, int most) {
            const char* text = std::getenv(name);
            return number_between(text ? text : "", 0, most);
        };
        job.app_number = number_in(mpirun_keys::app_number_variable, INT_MAX).value_or(job.app_number);
        job.id =
            JobId{number_in(mpirun_keys::job_id_variable, INT_MAX - most_ranks).value_or(static_cast<int>(job.id))};
    }
}

void read_host(Job& job) {
    const pmix_proc_t whole_job = pmix::name_of(job.name, PMIX_RANK_WILDCARD);
    if (pmix::as_number(pmix::get_cached(whole_job, PMIX_LOCAL_SIZE)) != job.size) {
        job.local_ranks = parse_ranks(pmix::as_text(pmix::get(whole_job, PMIX_LOCAL_PEERS)).value_or(""));
        if (!std::ranges::binary_search(job.local_ranks, job.rank))
            fail(MPI_ERR_OTHER, "the launcher does not say which ranks share a host with rank {}", job.rank);
        if (std::ssize(job.local_ranks) == job.size)
            job.local_ranks.clear();
    }

    job.launcher_pid = find_launcher(job.name);
    const std::optional<int> says_mpirun = pmix::as_number(pmix::get_cached(whole_job, mpirun_keys::oversubscribed));
    job.under_mpirun = says_mpirun.has_value();
    job.oversubscribed_for_all = says_mpirun.value_or(0) != 0;
    // The ranks may each be bound to a part of what their launcher may use, so the launcher's share is what counts.
    job.processors = processors_of(job.launcher_pid);
    job.oversubscribed = settings().oversubscribed.value_or(job.under_mpirun ? job.oversubscribed_for_all
                                                                             : job.processors < job.local_size());
}

pmix::Value get_for_program(const pmix_proc_t& job, int index, const char* key) {
    return pmix::get(job, key,
                     {pmix::flag(PMIX_OPTIONAL), pmix::flag(PMIX_APP_INFO), pmix::number(PMIX_APPNUM, index)});
}

class PmixLauncher final : public Launcher {
public:
    explicit PmixLauncher(Job description);

    std::vector<Program> programs() const override;

    /// By name, since PRRTE tells a process no PMIX_NODEID but its own.
    std::optional<std::string> host_name_of(ProcessName process) const override {
        return pmix::as_text(pmix::get(pmix::name_of(job.name, rank_of(process)), PMIX_HOSTNAME));
    }

    void publish_address(std::string_view address) override {
        pmix::publish_address(address);
        wait_states_ = WaitStates::attach(job, wait_states_address_);
        if (wait_states_)
            wait_states_->publish_address(address);
    }
    std::unique_ptr<AddressLookup> look_up_address(ProcessName process, ipc::Doorbell& doorbell) override {
        return pmix::look_up_address(*this, wait_states_.get(), rank_of(process), doorbell);
    }
    std::unique_ptr<Fence> start_fence(ipc::Doorbell& doorbell) override {
        return pmix::start_fence(job, wait_states_.get(), doorbell);
    }

    void publish_name(std::string_view service, std::string_view port) override;
    void unpublish_name(std::string_view service) override;
    std::optional<std::string> look_up_name(std::string_view service) override;

    void note_running(ProcessName process) override {
        if (wait_states_)
            wait_states_->note_running(rank_of(process));
    }

    void set_finalized(bool finalized) override {
        if (std::exchange(is_finalized, finalized) != finalized)
            tell_agent(finalized ? RankEventKind::Finalized : RankEventKind::Connected, job.size);
        const bool outlasts_launcher = settings().fault_tolerance && wait_states_ && !job.under_mpirun;
        if (!outlasts_launcher) // Otherwise its agent ends it when that loses mpirun.
            set_ends_with_launcher(job, !finalized);
    }

    void abort(const AbortRequest& request) override;
    WaitStates* wait_states() override { return wait_states_.get(); }

private:
    int rank_of(ProcessName process) const {
        assert(process.job == job.id && process.rank >= 0 && process.rank < job.size);
        return process.rank;
    }

    void abort_some(const AbortRequest& request) const;
    pmix_proc_t whole_job() const { return pmix::name_of(job.name, PMIX_RANK_WILDCARD); }

    std::string wait_states_address_;
    std::unique_ptr<WaitStates> wait_states_;
};

PmixLauncher::PmixLauncher(Job description) : Launcher(std::move(description)) {
    if (job.under_mpirun) {
        flush_output_by_line();
        wait_states_address_ = pmix::as_bytes(pmix::get_cached(whole_job(), mpirun_keys::wait_states).get());
    } else if (connect_to_agent()) {
        flush_output_by_line();
        if (const char* digits = std::getenv(mpirun_keys::wait_states_variable))
            wait_states_address_ = from_hexadecimal(digits);
    }
}

/// PRRTE answers neither PMIX_APPLDR nor PMIX_QUERY_PSET_MEMBERSHIP rightly for a job of several programs, so the
/// members of a process set are worked out from the programs' sizes.
std::vector<Program> PmixLauncher::programs() const {
    std::vector<Program> programs;
    const int count = pmix::as_number(pmix::get_cached(whole_job(), PMIX_JOB_NUM_APPS)).value_or(1);
    for (int index = 0, first = 0; index < count; ++index) {
        const int size = pmix::as_number(get_for_program(whole_job(), index, PMIX_APP_SIZE)).value_or(0);
        if (size <= 0 || size > job.size - first)
            return {};
        const std::string names = pmix::as_text(get_for_program(whole_job(), index, PMIX_PSET_NAME)).value_or("");
        programs.push_back({first, size, split_at(names, ",")});
        first += size;
    }
    return programs;
}

/// A key is shorter than a service name may be.
std::string key_of_name(const Job& job, std::string_view service) {
    return fmt::format("cohort.name.{:x}.{:x}", hash_of(job.name), hash_of(service));
}

void PmixLauncher::publish_name(std::string_view service, std::string_view port) {
    std::string text(port);
    pmix_info_t entry = pmix::flag(key_of_name(job, service).c_str());
    entry.value.type = PMIX_STRING;
    entry.value.data.string = text.data();
    PMIx_Publish(&entry, 1);
}

void PmixLauncher::unpublish_name(std::string_view service) {
    std::string key = key_of_name(job, service);
    std::array<char*, 2> keys{key.data(), nullptr};
    PMIx_Unpublish(keys.data(), nullptr, 0);
}

std::optional<std::string> PmixLauncher::look_up_name(std::string_view service) {
    pmix_pdata_t entry{};
    key_of_name(job, service).copy(entry.key, PMIX_MAX_KEYLEN);
    if (PMIx_Lookup(&entry, 1, nullptr, 0) != PMIX_SUCCESS || entry.value.type != PMIX_STRING)
        return std::nullopt;
    const std::unique_ptr<char, decltype(&std::free)> port(entry.value.data.string, std::free);
    return port.get();
}

/// Other launchers would end the whole job, so under those the caller has told the others itself.
void PmixLauncher::abort_some(const AbortRequest& request) const {
    std::vector<pmix_proc_t> names;
    for (const ProcessName process : request.processes) {
        if (process.job == job.id) {
            names.push_back(pmix::name_of(job.name, rank_of(process)));
            tell_agent(RankEventKind::AbortsRank, process.rank);
        }
    }
    if (tell_agent(RankEventKind::AbortedNamedRanks, request.status, request.reason))
        for (;;)
            pause();
    if (job.under_mpirun)
        PMIx_Abort(request.status, request.reason, names.data(), names.size());
}

void PmixLauncher::abort(const AbortRequest& request) {
    if (request.is_partial())
        return abort_some(request);
    // The process stays, with its memory, until mpirun ends the job, so its peers see no second failure.
    if (tell_agent(RankEventKind::Aborted, request.status, request.reason))
        for (;;)
            pause();
    if (!job.under_mpirun) { // mpirun itself prints a message, once for all ranks that have it.
        std::array<char, 2048> line{};
        fmt::format_to_n(line.data(), line.size() - 1, "{}; job {}{}{}", request.reason, job.name,
                         mpirun_keys::ends_with_status, request.status);
        print_fatal_message(line.data());
        request.reason_is_printed = 1;
    }
    std::vector<pmix_proc_t> names;
    for (const ProcessName process : request.processes)
        if (process.job == job.id) // Connected jobs end when they notice that this one has.
            names.push_back(pmix::name_of(job.name, rank_of(process)));
    if (names.empty() || std::ssize(names) == job.size ||
        PMIx_Abort(request.status, request.reason, names.data(), names.size()) != PMIX_SUCCESS)
        PMIx_Abort(request.status, request.reason, nullptr, 0);
}

} // namespace

std::unique_ptr<Launcher> join_pmix_server(Job job) {
    refuse_other_user();
    mark_as_rank();
    read_ranks(start_client(), job);
    read_host(job);
    auto launcher = std::make_unique<PmixLauncher>(std::move(job));
    connected_process = getpid();
    return launcher;
}

} // namespace cohort
